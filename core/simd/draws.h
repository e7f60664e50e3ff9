#pragma once

#include "core/base/philox.h"

namespace fovea::simd {

/// Uniforms equal the scalar ones bit for bit; normals are within 3e-6 of them.
enum class Draw { uniform, uniform_half, normal };

/// Elements `first` to `first + count` of the float32 fill.
void draw_floats(Draw draw, const Stream& stream, Index first, Index count, float* out);

/// Elements `first` to `first + count` of the float64 uniform fill.
void draw_uniform_doubles(const Stream& stream, Index first, Index count, double* out);

/// Block `number` of `count` streams, whose third counter words count up from `first`'s, as `[4][count]`.
/// `count` is a multiple of 64.
void words_of_streams(const Stream& first, Index number, Index count, std::uint32_t* words);

/// The two float64 uniforms of each of `count` blocks that lie `step` apart.
void draw_spaced_doubles(const Stream& stream, Index first_block, Index step, Index count, double* out);

/// `count` groups of four float32 truncated normals. Every keep-or-drop decision is the scalar formula's.
void draw_truncated_groups(const Stream& stream, Index first_group, Index count, float* out);

}  // namespace fovea::simd
