#pragma once

#include "core/base/basics.h"

namespace fovea::simd {

/// Element (row, column) of `from` becomes element (column, row) of `to`. A stride goes from row to row.
void transpose_matrix(const float* from, Index from_stride, Index rows, Index columns, float* to,
                      Index to_stride);
void transpose_matrix(const double* from, Index from_stride, Index rows, Index columns, double* to,
                      Index to_stride);

}  // namespace fovea::simd
