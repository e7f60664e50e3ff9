#pragma once

#include "core/placement/placement.h"

namespace fovea {

Placement theta_placement();
Tensor starting_theta(const Signature& signature);

}  // namespace fovea
