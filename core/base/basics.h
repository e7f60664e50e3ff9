#pragma once

#include <cstdint>
#include <limits>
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

/// A half-open interval of positions.
struct Range {
  Index start = 0;
  Index stop = 0;

  FOVEA_HD Index size() const { return stop > start ? stop - start : 0; }
  FOVEA_HD bool contains(Index i) const { return i >= start && i < stop; }
  FOVEA_HD Range cut_to(Index extent) const {
    const Index first = start < 0 ? 0 : (start > extent ? extent : start);
    return {first, stop < first ? first : (stop > extent ? extent : stop)};
  }
};

}  // namespace fovea
