#pragma once

#include "core/base/context.h"
#include "core/ops/resample/periodic_math.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// Adds each value onto its source in `out`, in float64 and in the order of `for_readers`.
void add_onto_sources(const Tensor& values, const PeriodicGeometry& geometry, TensorBuilder& out,
                      const Context& context);

}  // namespace fovea
