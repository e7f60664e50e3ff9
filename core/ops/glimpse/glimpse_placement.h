#pragma once

#include "core/placement/placement.h"

namespace fovea {

Placement glimpse_placement();

/// A few glimpses of each image, one of them over the edge.
Tensor starting_offsets(const Signature& signature);

}  // namespace fovea
