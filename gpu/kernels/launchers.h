#pragma once

#include <vector>

#include "core/op/op.h"
#include "gpu/runtime/device.h"

namespace fovea::gpu {

/// One op to queue. The output is allocated and not empty.
struct Launch {
  const Call& signature;
  const std::vector<DeviceTensor>& inputs;
  const DeviceTensor& out;
  const Context& context;  ///< With a cache, what was measured for an earlier call may be used again.

  const DeviceTensor& input_with(InputRole role) const { return inputs[signature.op->input_with(role)]; }
};

/// Queues the op's kernels, and gives the output that they will write.
DeviceTensor launch_op(const Call& signature, const std::vector<DeviceTensor>& inputs,
                       const Context& context);

void launch_extract_glimpse(const Launch& call);
void launch_extract_glimpse_grad(const Launch& call);
void launch_retina(const Launch& call);
void launch_move(const Launch& call);
void launch_periodic_resample_grad(const Launch& call);
void launch_uniform(const Launch& call);
void launch_normal(const Launch& call);
void launch_truncated_normal(const Launch& call);
void launch_multinomial(const Launch& call);
void launch_lrn(const Launch& call);
void launch_softmax(const Launch& call);
void launch_softsign(const Launch& call);
void launch_l2_loss(const Launch& call);

/// The tensor itself if it is floating or null; otherwise as float32.
DeviceTensor as_floating(const DeviceTensor& tensor);

}  // namespace fovea::gpu
