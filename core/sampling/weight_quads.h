#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include "core/sampling/taps.h"

namespace fovea::simd {

/// How many signed bytes hold every whole weight. VNNI's kernels take two or three.
inline int bytes_of_weights(const AxisTaps& axis) {
  std::int32_t most = 0;
  for (const Tap& tap : axis.taps) most = std::max(most, std::abs(static_cast<std::int32_t>(tap.weight)));
  return most <= 0x7f7f ? 2 : (most <= 0x7f7f7f ? 3 : 4);
}

/// Calls `put(quad, entries)` for each four places that have a tap. Entry `i` holds byte `i` of their
/// weights.
template <class PlaceOf, class Put>
void for_weight_quads(std::span<const Tap> taps, PlaceOf place_of, Put put) {
  for (auto tap = taps.begin(); tap != taps.end();) {
    const Index quad = place_of(*tap) >> 2;
    std::array<std::int32_t, 3> entries{};
    for (; tap != taps.end() && place_of(*tap) >> 2 == quad; ++tap) {
      // With 128 added to each, the signed bytes are the bytes of one number.
      const std::int32_t bytes = (static_cast<std::int32_t>(tap->weight) + 0x808080) ^ 0x808080;
      for (int digit = 0; digit < 3; ++digit)
        entries[digit] |= (bytes >> (8 * digit) & 0xff) << (8 * (place_of(*tap) & 3));
    }
    put(quad, entries);
  }
}

}  // namespace fovea::simd
