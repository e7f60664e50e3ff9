#pragma once

#include "core/base/basics.h"
#include "core/ops/glue/glue_math.h"

namespace fovea::simd {

/// Cuts each value toward zero.
template <class Real>
void truncate(const Real* from, Index count, Real* to);

/// Keeps a few bits more than 16-bit floats have. Where that loses any, the last is odd, so that rounding on
/// to 16 bits is as good as rounding once.
void round_to_odd(const double* from, Index count, float* to);

/// `(x - high - low)·gain` for each element. The centre comes in two parts, so that a value near it keeps its
/// digits.
struct NormTables {
  const float* high;
  const float* low;
  const float* gain;
  bool are_constant = false;  ///< Whether their first entries serve every element.
};

void normalize(const float* from, Index count, NormTables tables, float* to);

/// By the definition itself. `norms` has an entry for each element, or one for all if it `is_constant`.
void normalize(const double* from, Index count, double divisor, const ChannelNorm* norms, bool is_constant,
               double* to);

}  // namespace fovea::simd
