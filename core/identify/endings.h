#pragma once

#include "core/identify/line_fit.h"
#include "core/identify/trial.h"
#include "core/tensor/statistics.h"

namespace fovea {

/// The observed tensor, and what has been measured of it.
struct Observation {
  Tensor tensor;
  DType precision;
  bool is_from_photo = false;  ///< Whether the input is uint8.
};

/// How far an ending goes to excuse a difference. Only the strictest that has a match counts.
enum class Leniency { none, ties, sums_in_16_bits, unseeded_noise };

/// The steps that take a trial's result to the observed tensor, as far as a sample of the elements can tell.
struct Ending {
  Recipe steps;
  Dims order;
  Tolerance tolerance;
  Leniency leniency = Leniency::none;
  double level = 0;    ///< What 1 in the trial's result is worth in the end.
  double error = 1;    ///< As a share of the observed values' deviation.
  double missed = 1;   ///< The share of the sample that is outside the tolerance.
  double largest = 0;  ///< Error among those.

  /// Less is nearer: a few wrong elements count for less than a little error in all.
  double distance() const { return missed < 0.5 ? std::min(error, missed / 10) : error; }
};

/// The likeliest few; none if the result has nothing in common with the observation.
std::vector<Ending> endings_for(const Trial& trial, const Tensor& result, const Observation& seen,
                                const Context& context);

}  // namespace fovea
