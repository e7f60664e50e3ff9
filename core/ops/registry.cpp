#include "core/ops/registry.h"

#include "core/base/error.h"

namespace fovea {

// The build defines FOVEA_FAMILIES from families.h.
#define FOVEA_EACH(family) std::vector<Op> family##_ops();
FOVEA_FAMILIES
#undef FOVEA_EACH

namespace {

std::deque<Op> ops_of_every_family() {
  std::deque<Op> ops;
#define FOVEA_EACH(family) std::ranges::move(family##_ops(), std::back_inserter(ops));
  FOVEA_FAMILIES
#undef FOVEA_EACH
  return ops;
}

std::deque<Op>& known_ops() {
  static std::deque<Op> ops = ops_of_every_family();
  return ops;
}

}  // namespace

const std::deque<Op>& all_ops() { return known_ops(); }

const Op& add_op(Op op) { return known_ops().emplace_back(std::move(op)); }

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
