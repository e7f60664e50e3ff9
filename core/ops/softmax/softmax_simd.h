#pragma once

#include "core/ops/softmax/softmax_math.h"

namespace fovea::simd {

/// Arrays of one shape; `grad` is null for the forward ops.
template <class Real>
struct SoftmaxArrays {
  const Real* logits;
  const Real* grad;
  Real* out;

  SoftmaxArrays from(Index first) const {
    return {logits + first, grad ? grad + first : nullptr, out + first};
  }
};

inline constexpr Index kWidestStrip = 512;

template <class Real>
struct Softmax {
  SoftmaxKind kind;

  /// The totals of a row, or of a piece of one. For softmax_grad, `pulled` is not yet divided by `sum`.
  RowTotals<double> start_piece(const SoftmaxArrays<Real>& arrays, Index length) const;
  /// `share` is exp(the piece's max - the row's).
  void finish_piece(const SoftmaxArrays<Real>& arrays, Index length, const RowTotals<double>& row,
                    double share) const;

  /// For slabs of [length, inner] that are small.
  void short_rows(SoftmaxArrays<Real> arrays, RowGeometry rows) const;
  /// Up to kWidestStrip adjacent columns of `length` values that lie `stride` apart.
  void columns(SoftmaxArrays<Real> arrays, Index width, Index length, Index stride) const;
};

}  // namespace fovea::simd
