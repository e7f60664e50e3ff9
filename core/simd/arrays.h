#pragma once

#include <cmath>

#include "core/simd/stores.h"

// Element-wise work and sums over plain arrays.
namespace fovea::simd {

/// With a `grad`, its gradient.
template <class Real>
void softsign(const Real* grad, const Real* x, Index count, Real* out, Stores stores);

/// Within a few roundings of a `Real`, at any length.
template <class Real>
double sum_of_half_squares(const Real* x, Index count);

/// NaN if there is one.
template <class Real>
Real largest(const Real* x, Index count);

struct Extremes {
  float lo;
  float hi;
  bool has_nan;  ///< The other two then mean nothing.

  bool all_finite() const { return !has_nan && std::isfinite(lo) && std::isfinite(hi); }
};

/// Finds the extremes of an array in steps. Memory delivers the next step while the caller does other work.
class ExtremesScan {
 public:
  /// The array must not be empty.
  ExtremesScan(const float* x, Index count) : x_(x), count_(count), found_{x[0], x[0], false} {}

  /// Reads about `count` more elements, if there are as many left.
  void advance(Index count);
  Extremes finish();

 private:
  const float* x_;
  Index count_;
  Index read_of_each_quarter_ = 0;
  Extremes found_;
};

inline Extremes extremes(const float* x, Index count) { return ExtremesScan(x, count).finish(); }

/// The widest vector, in floats.
inline constexpr Index kMostLanes = 16;

struct ColumnSums {
  double shift = 0;  ///< Subtracted from each value before it is summed.
  double lo = std::numeric_limits<double>::infinity();
  double hi = -std::numeric_limits<double>::infinity();
  double sum = 0;
  double sum_of_squares = 0;
};

/// Adds a row-major matrix to the sums of its columns. `width` is a multiple of kMostLanes.
template <class Real>
void add_columns(const Real* x, Index rows, Index width, ColumnSums* columns);

}  // namespace fovea::simd
