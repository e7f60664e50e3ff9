#pragma once

#include <span>
#include "core/op/op.h"
#include "core/ops/grids/grid_plan.h"

namespace fovea {

void sample_grids_reference(const Call& call, TensorBuilder& out, const Context& context);
void sample_grids_cpu(const Call& call, TensorBuilder& out, const Context& context);
void grid_gradient_reference(const Call& call, TensorBuilder& out, const Context& context);
void grid_gradient_cpu(const Call& call, TensorBuilder& out, const Context& context);

Theta sum_of_thetas(std::span<const Theta> parts);

/// The gradient for one theta: each row of its patch is summed, and then the rows.
Theta theta_gradient(const Call& call, Index patch);

}  // namespace fovea
