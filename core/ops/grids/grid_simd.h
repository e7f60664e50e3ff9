#pragma once

#include "core/ops/grids/grid_math.h"
#include "core/sampling/patch_taps.h"
#include "core/tensor/tensor.h"

namespace fovea::simd {

/// From row to row, and from column to column.
using Strides = std::array<std::int32_t, 2>;

/// Fills in the axes, for the patch and pixels that `taps` names.
void find_grid_taps(const GridPlan& plan, const Tensor& places, Strides strides, PatchTaps<float>& taps);
void find_grid_taps(const GridPlan& plan, const Tensor& places, Strides strides, PatchTaps<double>& taps);

}  // namespace fovea::simd
