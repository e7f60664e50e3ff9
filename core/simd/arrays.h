#pragma once

#include "core/base/basics.h"

// Element-wise work and sums over plain arrays.
namespace fovea::simd {

void softsign(const float* x, Index count, float* out);
void softsign_grad(const float* grad, const float* x, Index count, float* out);

/// Accumulated in double.
double sum_of_squares(const float* x, Index count);

struct Extremes {
  float lo;
  float hi;
  bool has_nan;  ///< The other two then mean nothing.
};

Extremes extremes(const float* x, Index count);

/// The widest vector, in floats.
inline constexpr Index kMostLanes = 16;

struct ColumnSums {
  float shift = 0;  ///< Subtracted from each value before it is summed.
  float lo = std::numeric_limits<float>::infinity();
  float hi = -std::numeric_limits<float>::infinity();
  double sum = 0;
  double sum_of_squares = 0;
};

/// Adds a row-major matrix to the sums of its columns. `width` is a multiple of kMostLanes.
void add_columns(const float* x, Index rows, Index width, ColumnSums* columns);

}  // namespace fovea::simd
