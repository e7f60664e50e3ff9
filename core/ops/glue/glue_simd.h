#pragma once

#include "core/base/basics.h"

namespace fovea::simd {

/// Cuts each value toward zero.
void truncate(const float* from, Index count, float* to);

/// `(x - high - low)·gain` for each element. The centre comes in two parts, so that a value near it keeps its
/// digits.
struct NormTables {
  const float* high;
  const float* low;
  const float* gain;
};

void normalize(const float* from, Index count, NormTables tables, float* to);

}  // namespace fovea::simd
