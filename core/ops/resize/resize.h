#pragma once

#include <array>
#include <optional>

#include "core/base/context.h"
#include "core/sampling/sampling_rule.h"
#include "core/tensor/layout.h"

namespace fovea {

enum class ResizeConvention { pillow, opencv, torch, tf2, tf1, jax, onnx };
enum class ResizeMethod { nearest, nearest_exact, linear, cubic, area, lanczos };
enum class ResizeCoordinates { half_pixel, pytorch_half_pixel, align_corners, asymmetric };

/// What is not set takes the convention's default, or stays unset where it has no use.
struct ResizeOptions {
  std::array<Index, 2> size{};
  ResizeConvention convention = ResizeConvention::torch;
  ResizeMethod method = ResizeMethod::linear;
  std::optional<bool> antialias;
  std::optional<ResizeCoordinates> coordinates;
  std::optional<NearestRounding> rounding;
  std::optional<double> cubic_a;
  std::optional<bool> exclude_outside;
  std::optional<Layout> layout;
  std::optional<std::array<Index, 2>> grid;
};

Tensor resize(const Tensor& input, const ResizeOptions& options, const Context& context = {});
Tensor resize_grad(const Tensor& input, const Tensor& grad, const ResizeOptions& options,
                   const Context& context = {});

}  // namespace fovea
