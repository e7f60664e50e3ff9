#pragma once

#include "gpu/runtime/device.h"

namespace fovea::gpu {

/// As the op `cast` does.
void cast_on_device(const DeviceTensor& in, const DeviceTensor& out, bool toward_zero = false);

/// The tensor itself if it is floating or null; otherwise as float32.
DeviceTensor as_floating(const DeviceTensor& tensor);

/// The tensor in the floating type that an op calculates in, unless it is null.
DeviceTensor as_operands(DType dtype, const DeviceTensor& tensor);

}  // namespace fovea::gpu
