#pragma once

#include "core/offers/identification.h"

namespace fovea {

/// It needs the grid or the theta.
Identification identify_sampling(bool has_theta);

}  // namespace fovea
