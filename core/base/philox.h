#pragma once

#include <Random123/philox.h>

#include <cmath>
#include <cstdint>

#include <array>
#include "core/base/basics.h"

// TensorFlow's stateless stream and the draws made from it, shared by every backend and the explanations.
namespace fovea {

/// What a seed becomes: the key, and the upper half of every block's counter.
struct Stream {
  std::uint32_t key0;
  std::uint32_t key1;
  std::uint32_t counter2;
  std::uint32_t counter3;
};

using Block = philox4x32_ctr_t;

FOVEA_HD std::uint32_t low_word(Index value) { return static_cast<std::uint32_t>(value); }
FOVEA_HD std::uint32_t high_word(Index value) {
  return static_cast<std::uint32_t>(static_cast<std::uint64_t>(value) >> 32);
}

FOVEA_HD Block stream_block(const Stream& stream, Index number) {
  return philox4x32_R(10, {{low_word(number), high_word(number), stream.counter2, stream.counter3}},
                      {{stream.key0, stream.key1}});
}

FOVEA_HD Stream make_stream(Index seed0, Index seed1) {
  const Block mixed = stream_block({0x3ec8f720, 0x02461e29, low_word(seed1), high_word(seed1)}, seed0);
  return {mixed.v[0], mixed.v[1], mixed.v[2], mixed.v[3]};
}

/// Values of this working type in one block.
template <class Real>
inline constexpr int kPerBlock = sizeof(Real) == 8 ? 2 : 4;

FOVEA_HD float uniform_half(std::uint32_t word) { return static_cast<float>(word & 0x3ff) * 0x1p-10F; }
FOVEA_HD float uniform_float(std::uint32_t word) { return static_cast<float>(word & 0x7fffff) * 0x1p-23F; }
FOVEA_HD double uniform_double(std::uint32_t first, std::uint32_t second) {
  return static_cast<double>(static_cast<Index>(first & 0xfffff) << 32 | second) * 0x1p-52;
}

template <class Real>
FOVEA_HD Real uniform_in(const Block& block, Index slot) {
  if constexpr (sizeof(Real) == 8) {
    return uniform_double(block.v[2 * slot], block.v[2 * slot + 1]);
  } else {
    return uniform_float(block.v[slot]);
  }
}

template <class Real>
FOVEA_HD Real uniform_at(const Stream& stream, Index i) {
  return uniform_in<Real>(stream_block(stream, i / kPerBlock<Real>), i % kPerBlock<Real>);
}

/// ln, sin and cos are taken in the type `Wide`, and rounded. On the host that is the working type itself. A
/// GPU's float versions are rougher than the C library's, so there it is double wherever a last bit matters.
template <class Wide, class Real>
FOVEA_HD Real rounded_log(Real x) {
  return static_cast<Real>(std::log(static_cast<Wide>(x)));
}

/// nvcc, unlike the host's compilers, would reduce the angle once for each.
template <class Real>
FOVEA_HD std::array<Real, 2> sine_and_cosine(Real angle) {
  std::array<Real, 2> both{};
#ifdef __CUDA_ARCH__
  sincos(angle, &both[0], &both[1]);
#else
  both = {std::sin(angle), std::cos(angle)};
#endif
  return both;
}

inline constexpr double kTwoPi = 6.283185307179586476925;
inline constexpr double kLeastUniform = 1e-7;

/// The Box-Muller transform of two uniforms.
template <class Real, class Wide = Real>
struct NormalPair {
  Real radius;
  Real angle;

  FOVEA_HD NormalPair(Real a, Real b)
      : radius(std::sqrt(-2 * rounded_log<Wide>(a < Real(kLeastUniform) ? Real(kLeastUniform) : a))),
        angle(static_cast<Real>(kTwoPi * b)) {}

  FOVEA_HD Real operator[](Index which) const {
    const Wide t = angle;
    return radius * static_cast<Real>(which == 0 ? std::sin(t) : std::cos(t));
  }

  FOVEA_HD std::array<Real, 2> both() const {
    const auto [sine, cosine] = sine_and_cosine<Wide>(angle);
    return {radius * static_cast<Real>(sine), radius * static_cast<Real>(cosine)};
  }
};

template <class Real, class Wide = Real>
FOVEA_HD NormalPair<Real, Wide> normal_pair_in(const Block& block, Index slot) {
  const Index first = slot - slot % 2;
  return {uniform_in<Real>(block, first), uniform_in<Real>(block, first + 1)};
}

template <class Real, class Wide = Real>
FOVEA_HD Real normal_at(const Stream& stream, Index i) {
  return normal_pair_in<Real, Wide>(stream_block(stream, i / kPerBlock<Real>), i % kPerBlock<Real>)[i % 2];
}

/// Blocks set aside for each group of truncated normals.
template <class Real>
inline constexpr Index kBlocksPerGroup = Index{64} * kPerBlock<Real>;

inline constexpr float kTruncationBound = 2;
/// A fast path settles a candidate this near the bound with the exact formula.
inline constexpr float kTruncationDoubt = 1e-5F;

/// Draws one group of truncated normals, telling `see(block, value, slot)` of each candidate: `slot` is its
/// place in the group, or -1 when it is rejected.
template <class Real, class Wide = Real, class Observer>
FOVEA_HD void draw_truncated_group(const Stream& stream, Index group, Observer&& see) {
  int kept = 0;
  for (Index number = group * kBlocksPerGroup<Real>; kept < kPerBlock<Real>; ++number) {
    const Block block = stream_block(stream, number);
    for (int first = 0; first < kPerBlock<Real> && kept < kPerBlock<Real>; first += 2) {
      const auto pair = normal_pair_in<Real, Wide>(block, first).both();
      for (int which = 0; which < 2 && kept < kPerBlock<Real>; ++which) {
        const Real value = pair[which];
        see(number, value, std::abs(value) < kTruncationBound ? kept++ : -1);
      }
    }
  }
}

template <class Real, class Wide = Real>
FOVEA_HD void truncated_group(const Stream& stream, Index group, Real* out) {
  draw_truncated_group<Real, Wide>(stream, group, [out](Index, Real value, int slot) {
    if (slot >= 0) out[slot] = value;
  });
}

}  // namespace fovea
