#pragma once

#include <deque>

#include "core/op/op.h"

namespace fovea {

/// Every op, family by family.
const std::deque<Op>& all_ops();

/// For an op that is defined outside the library. Call it before any other thread asks for an op.
const Op& add_op(Op op);

/// Refuses an unknown name, listing the known ones.
const Op& op_named(std::string_view name);

}  // namespace fovea
