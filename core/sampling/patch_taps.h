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

  bool are_two_by_two() const { return down.are_neighbours && across.are_neighbours; }

  /// Calls `visit(source, weight)` for a pixel's taps that do not weigh 0.
  template <class Visit>
  [[gnu::always_inline]] void for_each_tap(Index pixel, Visit visit) const {
    for (int i = 0; i < down.taps; ++i) {
      for (int j = 0; j < across.taps; ++j) {
        if (down.weights[i][pixel] != 0 && across.weights[j][pixel] != 0)
          visit(down.sources[i][pixel] + across.sources[j][pixel],
                down.weights[i][pixel] * across.weights[j][pixel]);
      }
    }
  }

  template <class ValueAt>
  Lane plain_sum(Index pixel, ValueAt value_at) const {
    double sum = 0;
    for_each_tap(pixel, [&](Index source, double weight) { sum += weight * value_at(source); });
    return static_cast<Lane>(sum);
  }
};

/// A plane that the cache does not hold is bound by memory, so its taps are best fetched ahead.
inline constexpr Index kLargestCachedPlane = Index{1} << 16;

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
