#pragma once

#include "core/sampling/separable.h"

// Resamples whose arithmetic is `copy`.
namespace fovea {

/// Row by row. It leaves out a prefix.
void copy_nearest(const Separable& plan, const Tensor& in, TensorBuilder& out, const Context& context);
/// A tiny plane at a time, whose rows would cost more to set up than to copy.
void copy_nearest_planes(const Separable& plan, const Tensor& in, TensorBuilder& out, const Context& context);

}  // namespace fovea
