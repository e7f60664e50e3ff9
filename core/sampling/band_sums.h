#pragma once

#include <functional>

#include "core/base/context.h"
#include "core/tensor/image_geometry.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// For a gradient that many outputs add to. `add` gets the float64 sums of some rows of one image, which
/// start at 0 and have the channels last. An element's terms come in the caller's order however the rows are
/// cut. An image that `has_terms` denies is all zeros.
void sum_in_bands(const ImageGeometry& images, Index most_elements_a_band, TensorBuilder& out,
                  const Context& context,
                  const std::function<void(Index image, Range rows, double* sums)>& add,
                  const std::function<bool(Index image)>& has_terms = nullptr);

}  // namespace fovea
