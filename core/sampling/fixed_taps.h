#pragma once

#include "core/sampling/passes.h"

namespace fovea {

simd::PairTaps pair_taps(const AxisTaps& axis);
/// For pixels of `depth` bytes.
simd::WindowTaps window_taps(const AxisTaps& axis, Index depth);

}  // namespace fovea
