#pragma once

#include <bit>
#include <cfloat>

#include <cmath>
#include "core/base/philox.h"

namespace fovea {

/// The first class whose running sum exceeds `threshold`. It has no branch that depends on the data.
template <class Sums>
FOVEA_HD Index first_class_above(Sums sums, Index classes, double threshold) {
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
template <class Wide = float>
FOVEA_HD float gumbel_score(float logit, float uniform) {
  return logit - rounded_log<Wide>(-rounded_log<Wide>(uniform + 2e-30F));
}

/// Never below the score, and cheap: -ln(u) is at least 1 - u, whose exponent bounds the noise.
FOVEA_HD float gumbel_bound(float logit, float uniform) {
  const int exponent = static_cast<int>(std::bit_cast<std::uint32_t>(1 - uniform) >> 23) - 127;
  return logit + (0.6932F * static_cast<float>(-exponent) + 0.01F);
}

}  // namespace fovea
