#pragma once

#include "core/op/call.h"
#include "core/ops/resize/resize.h"
#include "core/sampling/separable.h"

namespace fovea {

/// The images that are resized. For tokens that is their grid, and `prefix` gets the tokens before it.
ImageGeometry resized_images(const Signature& signature, Index* prefix = nullptr);

DType resized_type(const ResizeOptions& options, DType input);

struct ResizePlan {
  /// For the gradient op these run the other way, from `grad` to the result.
  Separable sums;
  SamplingRule down_rule;
  SamplingRule across_rule;
  std::vector<double> down_positions;
  std::vector<double> across_positions;
};

ResizePlan plan_resize(const Signature& signature, const Context& context = {});

}  // namespace fovea
