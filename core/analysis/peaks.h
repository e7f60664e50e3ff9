#pragma once

#include "core/base/context.h"
#include "core/placement/footprint.h"
#include "core/render/plane.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// The highest peaks of the tile whose first element is `first`, as shares of its width and height. They lie
/// apart, and stand clear of its least value.
std::vector<Point> find_peaks(const Tensor& map, const Plane& plane, Index first, Index most,
                              const Context& context = {});

}  // namespace fovea
