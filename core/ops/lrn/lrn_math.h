#pragma once

#include <cmath>

#include "core/base/basics.h"

namespace fovea {

/// Local response normalisation, whatever the convention.
template <class Number>
struct LrnRuleIn {
  Index channels = 0;
  Index before = 0;  ///< How far a window reaches below its channel.
  Index after = 0;
  Number a = 1;
  Number bias = 1;
  Number beta = 0.5;

  /// For a GPU, where even comparing or converting a double is slow.
  LrnRuleIn<float> in_floats() const {
    return {
        channels, before, after, static_cast<float>(a), static_cast<float>(bias), static_cast<float>(beta)};
  }

  FOVEA_HD Range window(Index channel) const {
    return Range{channel - before, channel + after + 1}.cut_to(channels);
  }

  /// The channels whose windows hold this one.
  FOVEA_HD Range holders(Index channel) const {
    return Range{channel - after, channel + before + 1}.cut_to(channels);
  }

  template <class Real>
  FOVEA_HD Real base(Real sum_of_squares) const {
    return static_cast<Real>(bias) + static_cast<Real>(a) * sum_of_squares;
  }

  template <class Real>
  FOVEA_HD Real scale(Real base) const {
    if (!has_root_power()) return std::pow(base, static_cast<Real>(-beta));
    const Real root = std::sqrt(base);
    return 1 / (beta == 1 ? base : (beta == 0.5F ? root : root * std::sqrt(root)));
  }

  /// `pull` is the sum of g·y/s over the holders.
  template <class Real>
  FOVEA_HD Real gradient(Real g, Real scale, Real x, Real pull) const {
    return g * scale - static_cast<Real>(2 * a * beta) * x * pull;
  }

  FOVEA_HD bool has_root_power() const { return beta == 0.5F || beta == 0.75F || beta == 1; }

  /// Whether float arithmetic and a direct sum over the window keep the tolerance with these parameters.
  bool suits_floats() const {
    const bool moderate_a = a == 0 || (a > 1e-12 && a < 1e12);
    return moderate_a && bias >= 0 && std::abs(beta) <= 4 && before + after <= 64 && channels <= (1 << 20);
  }

  /// They do so only for a base between this and its inverse.
  float float_limit() const {
    return static_cast<float>(std::exp(has_root_power() ? 40 : std::fmin(40, 12 / std::abs(beta))));
  }
};

using LrnRule = LrnRuleIn<double>;

}  // namespace fovea
