#pragma once

#include "core/ops/glue/glue_math.h"
#include "gpu/kernels/tile_plan.h"
#include "gpu/runtime/device.h"

namespace fovea::gpu {

/// out[i] = in[map.source(i)].
void gather_on_device(const IndexMap& map, const DeviceTensor& in, const DeviceTensor& out);
void transpose_on_device(const Transposition& transposition, const DeviceTensor& in, const DeviceTensor& out);
void pad_on_device(const Padding& padding, std::uint64_t bits, const DeviceTensor& in,
                   const DeviceTensor& out);

}  // namespace fovea::gpu
