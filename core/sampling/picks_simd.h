#pragma once

#include "core/sampling/patch_taps.h"

namespace fovea::simd {

/// What single taps copy. One weighs 1, or 0 outside the image.
struct Picks {
  using List = std::array<std::int32_t, PatchTaps<float>::kMostPixels>;

  List sources;  ///< For each pixel.
  List outside;  ///< The pixels that are 0.
  Index outside_count = 0;
};

template <class Lane>
void find_picks(const PatchTaps<Lane>& taps, Picks& to);

}  // namespace fovea::simd
