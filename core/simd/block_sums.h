#pragma once

#include "core/base/basics.h"

namespace fovea::simd {

/// Rows of `width` values, which start so many elements apart.
struct RowSteps {
  Index rows;
  Index width;
  Index from;
  Index to;
};

/// Adds each row, times `weight`, to its row of sums.
template <class Real>
void add_rows(const Real* from, const RowSteps& steps, double weight, double* sums);

/// Each of `blocks` rows of sums takes `rows` consecutive rows of values, times `weight`. If it `continues`,
/// it keeps what it had.
template <class Real>
void sum_down(const Real* from, Index blocks, Index rows, Index width, double weight, bool continues,
              double* sums);

/// Adds neighbouring pixels of `depth` values in pairs.
void sum_pairs(const double* values, Index pairs, Index depth, double* sums);

}  // namespace fovea::simd
