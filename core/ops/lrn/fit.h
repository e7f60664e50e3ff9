#pragma once

#include <optional>
#include <vector>

#include "core/ops/lrn/lrn_math.h"
#include "core/tensor/image_geometry.h"
#include "core/tensor/tensor.h"

// Recovers LRN's numbers from an input and its output. y/x = (bias + a·S)^-beta, so for any beta the power
// (y/x)^(-1/beta) is a straight line in the window's sum of squares S.
namespace fovea {

/// What the user has fixed.
struct LrnKnowns {
  std::optional<double> bias;
  std::optional<double> a;
  std::optional<double> beta;
};

/// Elements spread over a tensor, with the sums of squares on each side of them.
class LrnSamples {
 public:
  static constexpr Index kFarthestReach = 64;

  LrnSamples(const Tensor& input, const Tensor& output, const ImageGeometry& geometry);

  /// False if there are too few, or if the output is not the input times positive numbers that vary.
  bool look_normalised() const { return look_normalised_; }
  /// The error, in ln(y/x), that rounding alone leaves.
  double noise() const { return noise_; }

  struct Point {
    double sum;
    double log_ratio;
  };
  std::vector<Point> points(Index before, Index after) const;

 private:
  struct Sample {
    double log_ratio;
    std::vector<double> below;  ///< By reach, with the element's own square.
    std::vector<double> above;
  };

  std::vector<Sample> samples_;
  double noise_;
  bool look_normalised_ = false;
};

struct LrnFit {
  LrnRule rule;
  double error;  ///< The root mean square in ln(y/x).
};

LrnFit fit_lrn(const LrnSamples& samples, Index before, Index after, const LrnKnowns& knowns);

/// The numbers with the fewest digits that fit as well. `a` is rounded as alpha = a·`alpha_factor`.
struct RoundLrn {
  double bias;
  double alpha;
  double beta;
  int digits;
};

RoundLrn round_lrn(const LrnSamples& samples, const LrnFit& best, const LrnKnowns& knowns,
                   double alpha_factor);

}  // namespace fovea
