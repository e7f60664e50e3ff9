#pragma once

#include <cmath>
#include <limits>

#include "core/base/basics.h"

namespace fovea {

/// Rounds half to even and saturates; NaN gives 0.
template <class Integer>
FOVEA_HD Integer round_to_integer(double value) {
  using Limits = std::numeric_limits<Integer>;
  const double rounded = std::rint(value);
  if (rounded >= static_cast<double>(Limits::max())) return Limits::max();
  if (rounded <= static_cast<double>(Limits::min())) return Limits::min();
  return std::isnan(rounded) ? Integer{} : static_cast<Integer>(rounded);
}

}  // namespace fovea
