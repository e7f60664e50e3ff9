#pragma once

#include <vector>

#include "core/ops/resample/periodic_math.h"
#include "core/tensor/shape.h"

// A "request" here is the `shape` parameter: one entry an axis, with kFree for the free one.
namespace fovea {

/// The output's shape. Refuses a request that does not fit, naming the nearest that do.
Shape resampled_shape(const Shape& values, const Dims& request);

/// For a request that `resampled_shape` accepts.
PeriodicGeometry periodic_geometry(const Dims& values, const Dims& request);

/// Whether every element is read exactly once.
bool is_lossless(const PeriodicGeometry& geometry);

/// Requests with this free axis that lose nothing, likeliest first.
std::vector<Dims> lossless_requests(const Dims& values, int free_axis);

std::string request_text(const Dims& request);

}  // namespace fovea
