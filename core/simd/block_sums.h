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

/// So many rows make a block, of which the first lacks its `missing` first ones.
struct RowBlocks {
  Index rows = 1;
  Index missing = 0;
};

/// Adds each block of rows, times `weight`, to its row of sums.
template <class Real>
void add_rows(const Real* from, const RowSteps& steps, double weight, double* sums, RowBlocks blocks = {});

/// Adds neighbouring pixels of `depth` values in pairs.
void sum_pairs(const double* values, Index pairs, Index depth, double* sums);

}  // namespace fovea::simd
