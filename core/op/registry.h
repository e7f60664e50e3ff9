#pragma once

#include <string_view>
#include <vector>

#include "core/op/op.h"

namespace fovea {

/// Every op, family by family.
const std::vector<Op>& all_ops();

/// Refuses an unknown name, listing the known ones.
const Op& op_named(std::string_view name);

}  // namespace fovea
