#pragma once

#include <optional>

#include "core/base/context.h"
#include "core/sampling/sample_method.h"
#include "core/tensor/layout.h"

namespace fovea {

enum class SamplePadding { zeros, border, reflection };
/// The input that a gradient is for.
enum class Wrt { input, grid, theta };

struct GridSampleOptions {
  SampleMethod method = SampleMethod::linear;
  SamplePadding padding = SamplePadding::zeros;
  bool align_corners = false;
  std::optional<Layout> layout;
  Wrt wrt = Wrt::input;  ///< Only for the gradient.
};

struct SpatialTransformerOptions {
  std::array<Index, 2> size{};
  SampleMethod method = SampleMethod::linear;
  SamplePadding padding = SamplePadding::zeros;
  bool align_corners = false;
  std::optional<Layout> layout;
  Wrt wrt = Wrt::input;  ///< Only for the gradient.
};

Tensor grid_sample(const Tensor& input, const Tensor& grid, const GridSampleOptions& options = {},
                   const Context& context = {});
Tensor grid_sample_grad(const Tensor& input, const Tensor& grid, const Tensor& grad,
                        const GridSampleOptions& options = {}, const Context& context = {});
Tensor spatial_transformer(const Tensor& input, const Tensor& theta, const SpatialTransformerOptions& options,
                           const Context& context = {});
Tensor spatial_transformer_grad(const Tensor& input, const Tensor& theta, const Tensor& grad,
                                const SpatialTransformerOptions& options, const Context& context = {});

}  // namespace fovea
