#pragma once

#include "core/ops/lrn/lrn_math.h"

namespace fovea::simd {

/// All the channels of some pixels, as `count` consecutive values.
template <class Real>
struct LrnTile {
  Index count = 0;
  Index channel_step = 1;
  /// The channel of each value, readable 16 entries past `count`. Null when the tile is channels-first,
  /// since a window then ends with the tile.
  const Real* channel_of = nullptr;
  const Real* x = nullptr;
  const Real* grad = nullptr;  ///< Null for the forward op.
  const Real* y = nullptr;     ///< Optional for the gradient.
  Real* out = nullptr;
  /// For the forward op on a channels-first tile: how far apart its channels are in `x` and `out`, if they
  /// are not packed.
  Index stride = 0;
};

/// Leaves a value that is not finite wherever its arithmetic would lose accuracy, and returns whether there
/// is one.
template <class Real>
bool lrn_tile(const LrnRule& rule, const LrnTile<Real>& tile);

}  // namespace fovea::simd
