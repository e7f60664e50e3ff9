#pragma once

#include <vector>

#include "core/op/op.h"
#include "core/ops/lrn/lrn_math.h"
#include "core/tensor/image_geometry.h"
#include "core/tensor/values.h"

namespace fovea {

/// The positions of lrn_grad's inputs.
enum LrnGradInput { kLrnGrad, kLrnInput, kLrnOutput };

/// A call of `lrn` or `lrn_grad`, with its tensors by meaning. `grad` and `y` may be null.
struct LrnProblem {
  LrnRule rule;
  ImageGeometry geometry;
  Tensor x;
  Tensor grad;
  Tensor y;

  explicit LrnProblem(const Call& call);

  /// The channels of the pixel that holds this element.
  Run channels_at(Index flat) const;
};

LrnRule lrn_rule(const Signature& signature);
ImageGeometry lrn_geometry(const Signature& signature);

/// Every quantity of the formula for the channels of one pixel, in float64.
struct LrnPixel {
  std::vector<double> x;
  std::vector<double> sum_of_squares;
  std::vector<double> s;
  std::vector<double> g;
  std::vector<double> y;
  std::vector<double> pull;
  std::vector<double> result;

  LrnPixel(const LrnProblem& problem, Run channels);
};

void lrn_reference(const Call& call, TensorBuilder& out, const Context& context);
void lrn_cpu(const Call& call, TensorBuilder& out, const Context& context);

}  // namespace fovea
