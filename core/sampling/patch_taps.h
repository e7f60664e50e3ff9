#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/base/basics.h"

namespace fovea {

/// The taps of consecutive pixels of one patch, each of which samples the image somewhere else. Every pixel
/// has equally many, so some weigh 0; those too name a pixel of the image.
template <class Lane>
struct PatchTaps {
  static constexpr int kMostPixels = 256;
  static constexpr int kMostTaps = 8;

  struct Axis {
    int taps = 0;
    bool are_neighbours = false;  ///< Whether there are two, and the second is always the next row or column.

    /// In elements: a row or column times the stride that `PatchSums` gives for it.
    alignas(64) std::array<std::array<std::int32_t, kMostPixels>, kMostTaps> sources;
    alignas(64) std::array<std::array<Lane, kMostPixels>, kMostTaps> weights;
  };

  Index image = 0;
  Index patch = 0;
  Range pixels;
  bool are_square =
      false;  ///< Whether both axes have 1, 2 or 4 taps, within as many neighbouring rows and columns.
  Axis down;
  Axis across;
};

/// Calls `fill(first, y, x, length)` for each part of a row, where `first` counts from the first pixel.
template <class Fill>
void for_row_parts(Range pixels, Index width, Fill fill) {
  for (Index done = 0, length = 0; done < pixels.size(); done += length) {
    const Index x = (pixels.start + done) % width;
    length = std::min(width - x, pixels.size() - done);
    fill(done, (pixels.start + done) / width, x, length);
  }
}

}  // namespace fovea
