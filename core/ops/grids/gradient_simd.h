#pragma once

#include "core/ops/grids/grid_simd.h"

namespace fovea::simd {

struct PointGradients {
  alignas(64) std::array<double, SlopedTaps::kMostPixels> x;
  alignas(64) std::array<double, SlopedTaps::kMostPixels> y;
};

/// For each point of `taps`. It also reads taps that weigh 0, so a result that is not finite may be spoilt;
/// true if there is surely none.
template <class Real>
bool point_gradients(const GridPlan& plan, const Real* images, const Real* grad, const SlopedTaps& taps,
                     PointGradients& to);

/// Adds each point's gradient to those of its taps that lie within `rows`, whose sums have the channels last.
template <class Real>
void spread_points(const GridPlan& plan, const Real* grad, const SlopedTaps& taps, Range rows, double* sums);

}  // namespace fovea::simd
