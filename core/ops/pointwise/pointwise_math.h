#pragma once

#include <cmath>

#include "core/base/basics.h"

namespace fovea {

template <class Real>
FOVEA_HD Real softsign_of(Real x) {
  return x / (1 + std::abs(x));
}

template <class Real>
FOVEA_HD Real softsign_grad_of(Real grad, Real x) {
  // Two divisions, since the square can overflow.
  const Real divisor = 1 + std::abs(x);
  return grad / divisor / divisor;
}

/// Halved first, so that the loss overflows only when its value does.
FOVEA_HD double half_square(double x) { return x / 2 * x; }

}  // namespace fovea
