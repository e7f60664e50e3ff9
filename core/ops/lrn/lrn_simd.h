#pragma once

#include <cstdint>

#include "core/ops/lrn/lrn_math.h"

namespace fovea::simd {

/// All the channels of some pixels, as `count` consecutive floats.
struct LrnTile {
  Index count = 0;
  Index channel_step = 1;
  /// The channel of each value, readable 16 entries past `count`. Null when the tile is channels-first,
  /// since a window then ends with the tile.
  const std::int32_t* channel_of = nullptr;
  const float* x = nullptr;
  const float* grad = nullptr;  ///< Null for the forward op.
  const float* y = nullptr;     ///< Optional for the gradient.
  float* out = nullptr;
};

/// Leaves a value that is not finite wherever float arithmetic would lose accuracy, and returns whether there
/// is one.
bool lrn_tile(const LrnRule& rule, const LrnTile& tile);

}  // namespace fovea::simd
