#pragma once

#include "gpu/kernels/launch.h"

namespace fovea::gpu {

/// Refuses an op that has no kernel.
const Launcher& launcher_of(const Op& op);

/// Queues the op's kernels, and gives the output that they will write: in `memory`, unless that is null.
DeviceTensor launch_op(const Call& signature, const std::vector<DeviceTensor>& inputs, const Context& context,
                       DeviceMemory memory = {});

}  // namespace fovea::gpu
