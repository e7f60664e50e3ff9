#pragma once

#include <optional>

#include "core/base/context.h"
#include "core/tensor/image_geometry.h"
#include "core/tensor/tensor.h"

namespace fovea {

enum class LrnConvention { tf, onnx, torch };

struct LrnOptions {
  LrnConvention convention = LrnConvention::tf;
  std::optional<Index> depth_radius;
  std::optional<Index> size;
  double bias = 1;
  std::optional<double> alpha;
  std::optional<double> beta;
  std::optional<Layout> layout;
};

Tensor lrn(const Tensor& input, const LrnOptions& options = {}, const Context& context = {});

/// With a null `output_image`, the forward result is calculated.
Tensor lrn_grad(const Tensor& input_grads, const Tensor& input_image, const Tensor& output_image,
                const LrnOptions& options = {}, const Context& context = {});

}  // namespace fovea
