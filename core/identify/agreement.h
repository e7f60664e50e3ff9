#pragma once

#include "core/identify/axis_orders.h"
#include "core/tensor/difference.h"

namespace fovea {

/// How A differs from B, in the order of its axes that fits best.
struct Agreement {
  Aligned a;
  Difference difference;
  double relative_error =
      0;                 ///< The norm of A - B over that of B, where both are finite and neither is a mask.
  Index not_finite = 0;  ///< Elements that are NaN or infinite on one side only.

  bool is_equal() const { return a.tensor && !a.is_reordered && difference.mismatches == 0; }
};

Agreement agreement_of(const Tensor& a, const Tensor& b, Tolerance tolerance, const Context& context = {});

}  // namespace fovea
