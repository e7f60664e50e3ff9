#pragma once

#include "core/ops/softmax/softmax_memory.h"

namespace fovea::simd {

inline constexpr Index kLongestPacked = 64;
inline constexpr Index kLargestTurned = 256;

/// For slabs of [length, inner] with up to kLargestTurned values, or kLongestPacked if `inner` is 1.
void softmax_short_rows(SoftmaxKind kind, const SoftmaxMemory& memory, RowGeometry rows);

}  // namespace fovea::simd
