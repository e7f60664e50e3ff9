#pragma once

#include "gpu/kernels/tile_plan.h"
#include "gpu/runtime/device.h"

namespace fovea::gpu {

/// The plan has fewer than 2^31 tiles.
void move_tiles(const TilePlan& plan, Index unit_bytes, const DeviceTensor& in, const DeviceTensor& out);

}  // namespace fovea::gpu
