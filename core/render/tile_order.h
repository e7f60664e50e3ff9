#pragma once

#include "core/base/context.h"
#include "core/render/plane.h"

namespace fovea {

enum class TileSort { position, mean, deviation, largest };

/// The positions of the first grid axis, from the greatest measure to the least. NaN and infinities do not
/// count.
Dims sorted_tiles(const Tensor& tensor, const Plane& plane, TileSort sort, const Context& context);

}  // namespace fovea
