#include "gpu/kernels/launchers.h"

#include "core/base/error.h"

namespace fovea::gpu {

DeviceTensor launch_op(const Call& signature, const std::vector<DeviceTensor>& inputs,
                       const Context& context) {
  static const std::map<std::string, void (*)(const Launch&)> kLaunchers = {
      {"extract_glimpse", launch_extract_glimpse},
      {"extract_glimpse_grad", launch_extract_glimpse_grad},
      {"retina", launch_retina},
      {"periodic_resample", launch_move},
      {"periodic_resample_grad", launch_periodic_resample_grad},
      {"depth_to_space", launch_move},
      {"space_to_depth", launch_move},
      {"stateless_random_uniform", launch_uniform},
      {"stateless_random_normal", launch_normal},
      {"stateless_truncated_normal", launch_truncated_normal},
      {"stateless_multinomial", launch_multinomial},
      {"lrn", launch_lrn},
      {"lrn_grad", launch_lrn},
      {"softmax", launch_softmax},
      {"softmax_grad", launch_softmax},
      {"log_softmax", launch_softmax},
      {"log_softmax_grad", launch_softmax},
      {"softsign", launch_softsign},
      {"softsign_grad", launch_softsign},
      {"l2_loss", launch_l2_loss},
  };
  const auto launcher = kLaunchers.find(signature.op->name);
  if (launcher == kLaunchers.end())
    refuse("backend", "{} has no kernel for {}", device_name(), signature.op->name);
  DeviceTensor out = DeviceTensor::of(signature.output.dtype, element_count(signature.output.shape.dims()));
  if (out.size > 0) launcher->second({signature, inputs, out, context});
  return out;
}

}  // namespace fovea::gpu
