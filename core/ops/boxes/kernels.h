#pragma once

#include "core/op/op.h"

namespace fovea {

void sample_boxes_reference(const Call& call, TensorBuilder& out, const Context& context);
void sample_boxes_cpu(const Call& call, TensorBuilder& out, const Context& context);
/// Each element's terms are added box by box, and within a box row by row.
void box_gradient_reference(const Call& call, TensorBuilder& out, const Context& context);
void box_gradient_cpu(const Call& call, TensorBuilder& out, const Context& context);

}  // namespace fovea
