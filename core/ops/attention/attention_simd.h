#pragma once

#include "core/ops/attention/attention_math.h"

namespace fovea::simd {

/// One row of `plan.fused`. The rows of the heads start `head_stride` apart.
template <class Real>
void fuse_heads(const AttentionPlan& plan, const Real* heads, Index head_stride, double* row);

}  // namespace fovea::simd
