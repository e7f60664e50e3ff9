#pragma once

#include "core/ops/random/draw_plan.h"

// Values go to an array of the plan's type.
namespace fovea::simd {

inline constexpr Index kTwisterWords = 624;
using TwisterState = std::array<std::uint32_t, kTwisterWords>;

/// The word at `position` of a freshly seeded state, from the one before it.
inline std::uint32_t next_twister_seed(std::uint32_t before, std::uint32_t position) {
  return 1812433253 * (before ^ before >> 30) + position;
}

TwisterState seeded_twister(std::uint32_t seed);

/// Moves on by whole states, and writes their tempered words unless `words` is null.
void twist(TwisterState& state, Index twists, std::uint32_t* words);

inline constexpr Index kSeedsAtOnce = 64;
inline constexpr Index kLeadingWords = 80;

/// The Mersenne Twister's first words for consecutive seeds, as `[kLeadingWords][kSeedsAtOnce]`.
void leading_twister_words(std::uint32_t first_seed, std::uint32_t* words);

/// Normals come in whole blocks. For uniforms, `out` starts a cache line and `words` has room for whole
/// vectors.
void torch_values(const DrawPlan& plan, const std::uint32_t* words, Index count, void* out);

/// The elements start at a multiple of 512.
void jax_values(const DrawPlan& plan, Range elements, void* out);

/// One round of a block of threads, as `[4][kThreadsABlock]`.
void card_values(const DrawPlan& plan, Index round, Index first_thread, float* out);

/// Turns each pair of uniforms into TensorFlow's pair of normals.
void pair_into_normals(double* values, Index pairs);

}  // namespace fovea::simd
