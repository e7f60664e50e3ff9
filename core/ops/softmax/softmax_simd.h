#pragma once

#include "core/ops/softmax/softmax_math.h"

namespace fovea::simd {

/// Arrays of one shape; `grad` is null for the forward ops.
struct SoftmaxArrays {
  const float* logits;
  const float* grad;
  float* out;
};

/// `rows` consecutive rows of `length` values.
void softmax_rows(SoftmaxKind kind, SoftmaxArrays arrays, Index rows, Index length);

inline constexpr Index kWidestStrip = 512;

/// Up to kWidestStrip adjacent columns of `length` values that lie `stride` apart.
void softmax_columns(SoftmaxKind kind, SoftmaxArrays arrays, Index width, Index length, Index stride);

}  // namespace fovea::simd
