#pragma once

#include <cfloat>

#include "core/ops/random/philox.h"

namespace fovea {

/// The first class whose running sum exceeds `threshold`. It has no branch that depends on the data.
FOVEA_HD Index first_class_above(const double* sums, Index classes, double threshold) {
  Index first = 0;
  for (Index left = classes; left > 1; left -= left / 2)
    first += sums[first + left / 2 - 1] <= threshold ? left / 2 : 0;
  return first;
}

/// A finite logit stays finite in float32, so that it can still be drawn.
FOVEA_HD float gumbel_logit(double logit) {
  return static_cast<float>(
      std::isinf(logit) ? logit : std::fmax(-double{FLT_MAX}, std::fmin(double{FLT_MAX}, logit)));
}

/// The score that the Gumbel algorithm maximises.
FOVEA_HD float gumbel_score(float logit, float uniform) {
  return logit - exact_log(-exact_log(uniform + 2e-30F));
}

}  // namespace fovea
