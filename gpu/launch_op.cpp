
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

Tensor input_on_host(const Call& call, const std::vector<DeviceTensor>& inputs, int input,
                     const Context& context) {
  if (call.inputs[input]) return call.inputs[input];
  TensorBuilder copy(call.spec(input), call.op->inputs[input].name);
  download(copy.bytes(), inputs[input].memory.get(), copy.size() * size_of(copy.dtype()), context);
  return copy.finish();
}

DeviceTensor launch_op(const Call& signature, const std::vector<DeviceTensor>& inputs, const Context& context,
                       DeviceMemory memory) {
  const Launcher& launcher = launcher_of(*signature.op);
  const DType dtype = signature.output.dtype;
  const Index size = element_count(signature.output.shape.dims());
  DeviceTensor out = memory ? DeviceTensor{dtype, size, std::move(memory)} : DeviceTensor::of(dtype, size);
  if (out.size > 0) launcher.queue({signature, inputs, out, context});
  return out;
}

}  // namespace fovea::gpu
