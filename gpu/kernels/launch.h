#pragma once

#include <map>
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

  const DeviceTensor& input(std::string_view name) const {
    return inputs.at(signature.op->input_named(name));
  }
};

/// The call's own tensor, or for one that is only on the device a copy.
Tensor input_on_host(const Call& call, const std::vector<DeviceTensor>& inputs, int input,
                     const Context& context);

/// The input whose values the op checks.
struct Screen {
  int input = 0;
  /// Tells whether they surely pass, after waiting for the device. Null where the host is quick enough.
  bool (*finds_sound)(const Signature&, const DeviceTensor&) = nullptr;

  /// The host reads few values sooner than the device could answer.
  bool suits(Index size) const { return finds_sound && size >= 16384; }
};

struct Launcher {
  // NOLINTNEXTLINE(google-explicit-constructor): most ops have only the one function
  Launcher(void (*queue)(const Launch&), Screen screen = {}) : queue(queue), screen(screen) {}

  void (*queue)(const Launch&);
  Screen screen;
};

/// By the name of the op. Each gpu/ops/NAME.cu gives its own from a function NAME_launchers().
using Launchers = std::map<std::string, Launcher>;

}  // namespace fovea::gpu
