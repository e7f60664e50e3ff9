#pragma once

#include "core/op/call.h"
#include "core/ops/resample/periodic_math.h"

namespace fovea {

/// For `periodic_resample` and its gradient.
PeriodicGeometry periodic_geometry(const Signature& signature);

}  // namespace fovea
