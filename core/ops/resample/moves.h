#pragma once

#include "core/op/op.h"

// What the ops that only move elements share. Each offers its `source_index`.
namespace fovea {

void move_reference(const Call& call, TensorBuilder& out, const Context& context);
void move_cpu(const Call& call, TensorBuilder& out, const Context& context);

/// The value, origin and source of a moved element; the op adds the steps.
Explanation explain_move(const Call& call, const Dims& at);

}  // namespace fovea
