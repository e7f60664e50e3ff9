#pragma once

#include <optional>

#include "core/base/context.h"
#include "core/sampling/sample_method.h"
#include "core/tensor/box_format.h"
#include "core/tensor/layout.h"

namespace fovea {

struct CropAndResizeOptions {
  std::array<Index, 2> size{};
  BoxFormat box_format = BoxFormat::yxyx;
  BoxUnits box_units = BoxUnits::fraction;
  SampleMethod method = SampleMethod::linear;  ///< Or nearest.
  double fill = 0;
  std::optional<Layout> layout;
};

struct RoiAlignOptions {
  std::array<Index, 2> size{};
  BoxFormat box_format = BoxFormat::xyxy;
  BoxUnits box_units = BoxUnits::pixels;
  double spatial_scale = 1;
  Index sampling_ratio = 0;
  bool aligned = false;
  std::optional<Layout> layout;
};

Tensor crop_and_resize(const Tensor& input, const Tensor& boxes, const CropAndResizeOptions& options,
                       const Context& context = {});
Tensor crop_and_resize_grad(const Tensor& input, const Tensor& boxes, const Tensor& grad,
                            const CropAndResizeOptions& options, const Context& context = {});
Tensor roi_align(const Tensor& input, const Tensor& boxes, const RoiAlignOptions& options,
                 const Context& context = {});
Tensor roi_align_grad(const Tensor& input, const Tensor& boxes, const Tensor& grad,
                      const RoiAlignOptions& options, const Context& context = {});

}  // namespace fovea
