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

/// The same in float64 and with slopes, for the gradients. A source is a row or column.
struct SlopedTaps {
  static constexpr int kMostPixels = PatchTaps<double>::kMostPixels;
  struct Axis {
    alignas(64) std::array<std::array<std::int32_t, kMostPixels>, 4> sources;
    alignas(64) std::array<std::array<double, kMostPixels>, 4> weights;
    alignas(64) std::array<std::array<double, kMostPixels>, 4> slopes;
  };

  Index patch = 0;
  Range pixels;
  bool are_two_by_two = false;  ///< Whether each axis's second tap is always the next row or column.
  Axis down;
  Axis across;
};

void find_sloped_taps(const GridPlan& plan, const Tensor& places, SlopedTaps& taps);

}  // namespace fovea::simd
