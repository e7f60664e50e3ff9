#pragma once

#include <cmath>
#include "core/base/basics.h"

// The weights exp(logit - max) of a multinomial, in double. -inf weighs exactly 0.
namespace fovea::simd {

/// The most that one weight is off, as a share of it or of e^-700.
inline constexpr double kWeightError = 1e-11;

template <class Real>
void class_weights(const Real* logits, Index count, double max, double* out);
template <class Real>
double total_weight(const Real* logits, Index count, double max);

/// The same in float32. Over a whole row, the errors of such sums come to less than this share of its total.
double rough_total_weight(const float* logits, Index count, float max);
inline double rough_weight_error(Index classes) {
  // The exponential's own error, and what grows with a logit's distance from the largest. Weighted, the mean
  // distance is at most the entropy.
  return 3e-7 + 8e-8 * std::log(static_cast<double>(classes));
}

}  // namespace fovea::simd
