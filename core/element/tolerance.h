#pragma once

#include "core/element/dtype.h"

namespace fovea {

/// How far a backend may be from `reference`: |got - want| <= atol + rtol·|want|.
struct Tolerance {
  double rtol = 0;
  double atol = 0;
};

/// `given` is for float32.
Tolerance scaled_tolerance(Tolerance given, DType result);

}  // namespace fovea
