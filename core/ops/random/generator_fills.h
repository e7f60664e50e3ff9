#pragma once

#include "core/op/explanation.h"
#include "core/ops/random/draw_plan.h"

// The fills of every generator but TensorFlow's.
namespace fovea {

void draw_one_by_one(const DrawPlan& plan, TensorBuilder& out, const Context& context);

/// With vectors and threads. Where a generator is sequential, each thread starts at its own place in the
/// words.
void draw_in_bulk(const DrawPlan& plan, TensorBuilder& out, const Context& context);

Explanation explain_draw(const DrawPlan& plan, Index element, const Context& context);

}  // namespace fovea
