#pragma once

#include <array>
#include "core/sampling/taps.h"

namespace fovea::simd {

template <class Lane>
inline constexpr Index kBlockDepth = 64 / sizeof(Lane);

/// One patch of an image whose pixels have kBlockDepth channels, by its taps down and across.
template <class Lane>
void sum_box_block(const Lane* image, const std::array<AxisTaps, 2>& taps, Lane* sums);

}  // namespace fovea::simd
