#pragma once

#include <cmath>

#include "core/base/basics.h"

namespace fovea {

enum class SoftmaxKind { softmax, log_softmax, softmax_grad, log_softmax_grad };

FOVEA_HD constexpr bool is_gradient(SoftmaxKind kind) {
  return kind == SoftmaxKind::softmax_grad || kind == SoftmaxKind::log_softmax_grad;
}

/// Below this, exp is 0 even in float64.
inline constexpr float kLeastExponent = -745.1332F;

/// A float32 that is added to one below this cannot overflow.
inline constexpr float kLargePull = 0x1p100F;

/// A tensor read as [outer, length, inner], with a row for each outer and inner position.
struct RowGeometry {
  Index outer = 1;
  Index length = 1;
  Index inner = 1;

  FOVEA_HD Index rows() const { return outer * inner; }
  FOVEA_HD Index row_start(Index row) const { return row / inner * length * inner + row % inner; }
  FOVEA_HD Index row_of(Index flat) const { return flat / (length * inner) * inner + flat % inner; }
};

/// What a row's elements share. NaN, +inf or a row of -inf makes `sum` NaN, and with it every result.
template <class Real>
struct RowTotals {
  Real max;
  Real sum;     ///< Of exp(x - max).
  Real pulled;  ///< The sum of grad·p for softmax_grad, and of grad for log_softmax_grad.

  FOVEA_HD Real probability(Real x) const { return std::exp(x - max) / sum; }

  FOVEA_HD Real result(SoftmaxKind kind, Real x, Real grad) const {
    if (kind == SoftmaxKind::log_softmax) return (x - max) - std::log(sum);
    const Real p = probability(x);
    if (kind == SoftmaxKind::softmax) return p;
    return kind == SoftmaxKind::softmax_grad ? p * (grad - pulled) : grad - p * pulled;
  }
};

}  // namespace fovea
