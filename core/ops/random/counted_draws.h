#pragma once

#include <Random123/threefry.h>

#include <cmath>
#include "core/base/philox.h"
#include "core/ops/random/inverse_erf.h"

// The generators whose every element follows from a counter, for all backends.
namespace fovea {

inline constexpr double kRootOfTwo = 1.4142135623730951;

FOVEA_HD threefry2x32_ctr_t jax_words(std::uint64_t seed, Index element) {
  const auto key = static_cast<Index>(seed);
  return threefry2x32_R(20, {{high_word(element), low_word(element)}}, {{high_word(key), low_word(key)}});
}

template <class Real>
FOVEA_HD Real jax_uniform(std::uint32_t a, std::uint32_t b) {
  if constexpr (sizeof(Real) == 8) {
    return static_cast<double>(Index{a} << 20 | b >> 12) * 0x1p-52;
  } else {
    return static_cast<float>(static_cast<std::int32_t>((a ^ b) >> 9)) * 0x1p-23F;
  }
}

/// A uniform moved to between -1 and 1, without either end.
template <class Real>
FOVEA_HD Real jax_centred(Real uniform) {
  return 2 * uniform + static_cast<Real>(sizeof(Real) == 8 ? 0x1p-53 - 1 : 0x1p-24 - 1);
}

template <class Real>
FOVEA_HD Real jax_value(std::uint64_t seed, Index element, bool is_normal) {
  const threefry2x32_ctr_t words = jax_words(seed, element);
  const Real uniform = jax_uniform<Real>(words.v[0], words.v[1]);
  return is_normal ? static_cast<Real>(kRootOfTwo) * inverse_erf(jax_centred(uniform)) : uniform;
}

/// What one thread of PyTorch's kernel draws in one round. Its four values go a whole launch apart.
FOVEA_HD Block card_words(std::uint64_t seed, Index round, Index thread) {
  const auto key = static_cast<Index>(seed);
  return stream_block({low_word(key), high_word(key), low_word(thread), 0}, round);
}

/// Above 0, and up to 1.
FOVEA_HD float card_uniform(std::uint32_t word) { return static_cast<float>(word) * 0x1p-32F + 0x1p-33F; }

FOVEA_HD float below_one(float uniform) { return uniform == 1 ? 0 : uniform; }

/// The values of an even lane and the next.
template <class Real>
FOVEA_HD std::array<Real, 2> card_pair(const Block& words, int lane, bool is_normal) {
  const float first = card_uniform(words.v[lane]);
  const float second = card_uniform(words.v[lane + 1]);
  if (!is_normal) return {below_one(first), below_one(second)};
  const Real radius = std::sqrt(-2 * std::log(Real{first}));
  const auto [sine, cosine] = sine_and_cosine(static_cast<Real>(kTwoPi) * second);
  return {radius * sine, radius * cosine};
}

template <class Real>
FOVEA_HD Real card_value(const Block& words, int lane, bool is_normal) {
  return card_pair<Real>(words, lane & 2, is_normal)[lane % 2];
}

}  // namespace fovea
