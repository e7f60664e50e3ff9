#pragma once

#include <cmath>
#include <limits>

#include <concepts>
#include "core/base/basics.h"

namespace fovea {

/// Rounds half to even and saturates; NaN gives 0.
template <class Integer, std::floating_point Real>
FOVEA_HD Integer round_to_integer(Real value) {
  using Limits = std::numeric_limits<Integer>;
  const Real rounded = std::rint(value);
  if (rounded >= static_cast<Real>(Limits::max())) return Limits::max();
  if (rounded <= static_cast<Real>(Limits::min())) return Limits::min();
  return std::isnan(rounded) ? Integer{} : static_cast<Integer>(rounded);
}

}  // namespace fovea
