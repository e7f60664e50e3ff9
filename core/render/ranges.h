#pragma once

#include "core/render/frame.h"

namespace fovea {

/// How a picture's range follows from its values. NaN and infinities never count.
enum class RangeRule {
  bulk,  ///< Without the outliers that would wash the rest out, and without a mask's huge negative numbers.
  whole,
  symmetric,
  logarithmic,
  each_tile,
};

/// Under `bulk`, an image of integers keeps its natural range, and a normalised photo gets its own colours.
Colouring measured_colouring(const Tensor& tensor, const Plane& plane, RangeRule rule,
                             const Context& context);

/// Of each of the tensor's tiles, by its number.
std::vector<Statistics> tile_statistics(const Tensor& tensor, const Plane& plane, const Context& context);

/// The colouring of the tile that holds this cell.
Colouring colouring_at(const Picture& picture, Index y, Index x);

}  // namespace fovea
