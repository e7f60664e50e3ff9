#include "core/op/registry.h"

#include "core/base/error.h"
#include "core/ops/descriptors.h"

namespace fovea {

const std::vector<Op>& all_ops() {
  static const std::vector<Op> kOps = {
      describe_extract_glimpse(),
      describe_extract_glimpse_grad(),
      describe_retina(),
      describe_periodic_resample(),
      describe_periodic_resample_grad(),
      describe_depth_to_space(),
      describe_space_to_depth(),
      describe_stateless_random_uniform(),
      describe_stateless_random_normal(),
      describe_stateless_truncated_normal(),
      describe_stateless_multinomial(),
      describe_lrn(),
      describe_lrn_grad(),
      describe_softmax(),
      describe_softmax_grad(),
      describe_log_softmax(),
      describe_log_softmax_grad(),
      describe_softsign(),
      describe_softsign_grad(),
      describe_l2_loss(),
  };
  return kOps;
}

const Op& op_named(std::string_view name) {
  const std::string wanted = replace_all(std::string(name), "-", "_");
  Lines names;
  for (const Op& op : all_ops()) {
    if (op.name == wanted) return op;
    names.push_back(op.name);
  }
  fail("there is no op '{}'; the ops are {}", name, join(names, ", "));
}

}  // namespace fovea
