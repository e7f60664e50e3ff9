#pragma once

#include "core/ops/softmax/softmax_memory.h"

namespace fovea::simd {

inline constexpr Index kWidestStrip = 256;
/// A strip of up to so many lines is held packed in the cache.
inline constexpr Index kLongestHeld = 64;

/// Up to kWidestStrip adjacent columns of `length` values that lie `stride` apart.
void softmax_columns(SoftmaxKind kind, const SoftmaxMemory& memory, Index width, Index length, Index stride);

}  // namespace fovea::simd
