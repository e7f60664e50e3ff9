#pragma once

#include "core/base/context.h"
#include "core/tensor/tensor.h"
#include "core/tensor/values.h"

namespace fovea {

/// The first few channels of one image, as floats that the searches can read freely. Values that are not
/// finite are 0.
struct Planes {
  /// Where its elements lie in a tensor.
  struct Strides {
    Index first;
    Index down;
    Index across;
    Index channel;
  };

  Index height = 0;
  Index width = 0;
  Index channels = 0;
  std::vector<float> values;

  Planes(const Tensor& tensor, Index rows, Index columns, Index planes, Strides strides,
         const Context& context);

  const float* row(Index channel, Index y) const { return &values[(channel * height + y) * width]; }
  float at(Index channel, Index y, Index x) const { return row(channel, y)[x]; }
};

}  // namespace fovea
