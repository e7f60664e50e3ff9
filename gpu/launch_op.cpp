
#include "gpu/launch_op.h"
#include "core/base/error.h"

namespace fovea::gpu {

// The build defines FOVEA_KERNEL_FILES from what is in gpu/ops/.
#define FOVEA_EACH(file) Launchers file##_launchers();
FOVEA_KERNEL_FILES
#undef FOVEA_EACH

namespace {

Launchers launchers_of_every_file() {
  Launchers all;
#define FOVEA_EACH(file) all.merge(file##_launchers());
  FOVEA_KERNEL_FILES
#undef FOVEA_EACH
  return all;
}

}  // namespace

const Launcher& launcher_of(const Op& op) {
  static const Launchers kLaunchers = launchers_of_every_file();
  const auto launcher = kLaunchers.find(op.name);
  if (launcher == kLaunchers.end()) refuse("backend", "{} has no kernel for {}", device_name(), op.name);
  return launcher->second;
}

DeviceTensor launch_op(const Call& signature, const std::vector<DeviceTensor>& inputs,
                       const Context& context) {
  const Launcher& launcher = launcher_of(*signature.op);
  DeviceTensor out = DeviceTensor::of(signature.output.dtype, element_count(signature.output.shape.dims()));
  if (out.size > 0) launcher.queue({signature, inputs, out, context});
  return out;
}

}  // namespace fovea::gpu
