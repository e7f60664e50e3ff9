#pragma once

#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

// Marks index and element math that the host and CUDA kernels share.
#ifdef __CUDACC__
#define FOVEA_HD __host__ __device__ inline
#else
#define FOVEA_HD inline
#endif

namespace fovea {

using Index = std::int64_t;
using Dims = std::vector<Index>;

inline constexpr int kMaxRank = 8;
inline constexpr Index kMaxIndex = std::numeric_limits<Index>::max();

FOVEA_HD Index ceil_div(Index a, Index b) { return a / b + (a % b > 0 ? 1 : 0); }

/// The `i`th of a sequence that visits each of `count` positions once, spread over all of them from the
/// start.
inline Index scattered_position(Index i, Index count) {
  auto step = static_cast<Index>(static_cast<double>(count) * 0.6180339887);
  while (std::gcd(step, count) != 1) ++step;
  __extension__ using Wide = __int128;
  return static_cast<Index>(Wide{i} * step % count);
}

/// A half-open interval of positions.
struct Range {
  Index start = 0;
  Index stop = 0;

  FOVEA_HD Index size() const { return stop > start ? stop - start : 0; }
  FOVEA_HD bool contains(Index i) const { return i >= start && i < stop; }
  /// The least range that holds both.
  FOVEA_HD Range joined(Range other) const {
    if (size() == 0 || other.size() == 0) return size() == 0 ? other : *this;
    return {start < other.start ? start : other.start, stop > other.stop ? stop : other.stop};
  }
  FOVEA_HD Range cut_to(Index extent) const {
    const Index first = start < 0 ? 0 : (start > extent ? extent : start);
    return {first, stop < first ? first : (stop > extent ? extent : stop)};
  }
};

}  // namespace fovea
