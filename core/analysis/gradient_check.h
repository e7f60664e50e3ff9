#pragma once

#include "core/tensor/difference.h"

namespace fovea {

/// A gradient beside float64 central differences. Elements that were not checked are 0 on both sides.
struct GradientCheck {
  Tensor analytic;
  Tensor numeric;
  Index checked = 0;
  double largest = 0;  ///< The largest numeric gradient.
  double allowed = 0;  ///< The error that still passes.
  Difference difference;
};

inline constexpr double kDefaultGradientTolerance = 1e-6;

/// The op itself if it is a gradient op, or else its gradient op; null if it has none.
const Op* gradient_op_of(const Op& op);

/// The gradient op's call for a forward call, with `grad` or else a random one. It differentiates for the
/// input `wrt`, by default the first that it can.
Call gradient_call_of(const Call& forward, const Tensor& grad = {}, const std::string& wrt = {});

/// Checks a gradient op's result, or `supplied` in its place, to `tolerance` of the largest gradient. Of a
/// large tensor it checks a spread of elements, and those where `supplied` is farthest from the op's own
/// result. Without a tolerance, it allows the default and the rounding of the precision that `supplied` has.
GradientCheck check_gradient(const Call& gradient, const Tensor& supplied, std::optional<double> tolerance,
                             const Context& context = {});

}  // namespace fovea
