#pragma once

#include "core/base/basics.h"

// The weights exp(logit - max) of a multinomial, in double. -inf weighs exactly 0.
namespace fovea::simd {

/// The most that one weight is off, as a share of it or of e^-700.
inline constexpr double kWeightError = 1e-11;

template <class Real>
void class_weights(const Real* logits, Index count, double max, double* out);
template <class Real>
double total_weight(const Real* logits, Index count, double max);

}  // namespace fovea::simd
