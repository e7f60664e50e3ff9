#pragma once

#include "core/render/colours.h"
#include "core/render/plane.h"

namespace fovea {

/// Shows a photo that was normalised for a model in its own colours. Nothing for any other tensor.
std::optional<Colouring> photo_colouring(const Tensor& tensor, const Plane& plane,
                                         const Statistics& statistics);

}  // namespace fovea
