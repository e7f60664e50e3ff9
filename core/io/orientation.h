#pragma once

#include "core/base/context.h"
#include "core/tensor/tensor.h"

// How an image is to be turned, as the codes 1 to 8 that TIFF and Exif share.
namespace fovea {

/// 1, which leaves an image as it is, unless the Exif block says otherwise.
int exif_orientation(std::string_view exif);

constexpr bool swaps_sides(int orientation) { return orientation >= 5; }

/// For `[N,H,W,C]`.
Tensor turned_upright(const Tensor& stored, int orientation, const Context& context);

}  // namespace fovea
