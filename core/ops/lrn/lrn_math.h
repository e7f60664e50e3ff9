#pragma once

#include <cmath>

#include "core/base/basics.h"

namespace fovea {

/// Local response normalisation, whatever the convention.
struct LrnRule {
  Index channels = 0;
  Index before = 0;  ///< How far a window reaches below its channel.
  Index after = 0;
  double a = 1;
  double bias = 1;
  double beta = 0.5;

  FOVEA_HD Range window(Index channel) const {
    return Range{channel - before, channel + after + 1}.cut_to(channels);
  }

  /// The channels whose windows hold this one.
  FOVEA_HD Range holders(Index channel) const {
    return Range{channel - after, channel + before + 1}.cut_to(channels);
  }

  FOVEA_HD double base(double sum_of_squares) const { return bias + a * sum_of_squares; }
  FOVEA_HD double scale(double base) const { return std::pow(base, -beta); }

  /// `pull` is the sum of g·y/s over the holders.
  FOVEA_HD double gradient(double g, double scale, double x, double pull) const {
    return g * scale - 2 * a * beta * x * pull;
  }
};

}  // namespace fovea
