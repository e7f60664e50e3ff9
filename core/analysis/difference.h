#pragma once

#include "core/op/op.h"

namespace fovea {

/// How one tensor's values differ from another's.
struct Difference {
  Index mismatches = 0;
  double max_abs_error = 0;  ///< Infinite where only one side is NaN.
  Index worst = -1;  ///< The flat position of the largest error, among the mismatches if there are any.
};

/// Compares by value, whatever the types: a match is |got - want| <= atol + rtol·|want|. NaN equals NaN, and
/// 64-bit integers compare exactly. The tensors have equal sizes.
Difference compare(const Tensor& got, const Tensor& want, Tolerance tolerance = {},
                   const Context& context = {});

}  // namespace fovea
