#pragma once

#include <cmath>

#include "core/base/context.h"
#include "core/base/scratch.h"
#include "core/element/tolerance.h"
#include "core/tensor/tensor.h"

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

/// "3 of 12 elements differ; the largest error is 0.5."
std::string difference_text(const Difference& difference, Index size);

/// Whether a chunk of both has the same type and bytes.
bool are_identical(const Tensor& got, const Tensor& want, Range chunk);

/// The one definition of an element's error, for a chunk of two tensors.
struct ChunkErrors {
  Scratch<double> got;
  Scratch<double> want;
  Scratch<double> absolute;  ///< 0 for two NaNs or equal infinities; NaN for a NaN against a number.

  ChunkErrors(const Tensor& a, const Tensor& b, Range chunk);

  bool mismatches(Index i, Tolerance tolerance) const {
    return absolute[i] != 0 && !(std::isfinite(absolute[i]) &&
                                 absolute[i] <= tolerance.atol + tolerance.rtol * std::abs(want[i]));
  }
};

}  // namespace fovea
