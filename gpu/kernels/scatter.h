#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include "gpu/runtime/grid.h"

namespace fovea::gpu {

struct ScatteredTerm {
  Index at;
  double value;
};

/// Sums of terms that any thread may bring to any element. Floats added atomically would round differently
/// from run to run, so the terms are gone through twice: first for each element's largest, and then to be
/// added as whole numbers on that one's scale.
struct Scatter {
  static constexpr int kNotFinite = 0x7ff;

  std::uint32_t* largest;  ///< The upper half of its magnitude's bits; 0 for an element without a term.
  std::uint64_t* sums;
  std::uint64_t* remainders;  ///< Of the rounded terms; null where they do not count.
  int bits;                   ///< Of a term, which leaves room for the carries.
  bool is_measuring;

  FOVEA_DEVICE int exponent_at(Index at) const { return static_cast<int>(load(largest + at) >> 20); }
  FOVEA_DEVICE int shift_for(int exponent) const { return bits + 1022 - exponent; }

  /// Several at once, so that their scales are fetched together.
  template <std::size_t Count>
  FOVEA_DEVICE void add(const std::array<ScatteredTerm, Count>& terms) const {
    std::array<int, Count> exponents;
    FOVEA_UNROLL
    for (std::size_t i = 0; i < Count; ++i) exponents[i] = is_measuring ? 0 : exponent_at(terms[i].at);
    FOVEA_UNROLL
    for (std::size_t i = 0; i < Count; ++i) add(terms[i].at, terms[i].value, exponents[i]);
  }

 private:
  FOVEA_DEVICE void add(Index at, double term, int exponent) const {
    if (term == 0) return;
    if (is_measuring)
      return raise_to(largest + at,
                      static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(std::abs(term)) >> 32) | 1);
    if (exponent == kNotFinite) {
      // The two halves count +inf and -inf, and a NaN is both.
      if (!std::isfinite(term))
        add_to(sums + at, (term < 0 ? 0 : 1) + (term > 0 ? 0 : std::uint64_t{1} << 32));
      return;
    }
    const double scaled = std::ldexp(term, shift_for(exponent));
    const long long whole = std::llrint(scaled);
    add_to(sums + at, whole);
    if (remainders)
      add_to(remainders + at, std::llrint(std::ldexp(scaled - static_cast<double>(whole), bits)));
  }
};

/// `queue` is called twice, and must bring the same terms each time: at most `most_terms` to one element.
void sum_scattered(const DeviceTensor& out, Index most_terms,
                   const std::function<void(const Scatter&)>& queue);

}  // namespace fovea::gpu
