#pragma once

#include <map>
#include <vector>

#include "core/op/op.h"
#include "core/tensor/index_map.h"
#include "gpu/runtime/device.h"

namespace fovea::gpu {

/// One op to queue. The output is allocated and not empty.
struct Launch {
  const Call& signature;
  const std::vector<DeviceTensor>& inputs;
  const DeviceTensor& out;
  const Context& context;  ///< With a cache, what was measured for an earlier call may be used again.

  const DeviceTensor& input(std::string_view name) const {
    return inputs.at(signature.op->input_named(name));
  }
};

/// By the name of the op. Each gpu/ops/NAME.cu gives its own from a function NAME_launchers().
using Launchers = std::map<std::string, void (*)(const Launch&)>;

/// out[i] = in[map.source(i)].
void gather_on_device(const IndexMap& map, const DeviceTensor& in, const DeviceTensor& out);

/// The tensor itself if it is floating or null; otherwise as float32.
DeviceTensor as_floating(const DeviceTensor& tensor);

}  // namespace fovea::gpu
