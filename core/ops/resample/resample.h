#pragma once

#include <optional>

#include "core/base/context.h"
#include "core/tensor/image_geometry.h"
#include "core/tensor/tensor.h"

namespace fovea {

struct ResampleOptions {
  Dims shape;  ///< With -1 for the free axis.
};

/// How a block's sub-pixels are laid out along the channels.
enum class Order { dcr, crd };

struct ShuffleOptions {
  Index block_size = 0;
  Order order = Order::dcr;
  std::optional<Layout> layout;
};

Tensor periodic_resample(const Tensor& values, const ResampleOptions& options, const Context& context = {});
Tensor periodic_resample_grad(const Tensor& values, const Tensor& grad, const ResampleOptions& options,
                              const Context& context = {});
Tensor depth_to_space(const Tensor& input, const ShuffleOptions& options, const Context& context = {});
Tensor space_to_depth(const Tensor& input, const ShuffleOptions& options, const Context& context = {});

}  // namespace fovea
