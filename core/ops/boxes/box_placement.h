#pragma once

#include "core/placement/placement.h"

namespace fovea {

Placement box_placement();
Tensor starting_boxes(const Signature& signature);

}  // namespace fovea
