#pragma once

#include <optional>
#include <span>
#include <vector>
#include "core/base/basics.h"

namespace fovea::simd {

/// Gathers bytes sixteen at a time, where each sixteen come from a few short windows of the source.
struct ByteShuffle {
  static constexpr Index kWindow = 16;

  /// Byte i is to come from `offsets[i]`. Nothing if they are too scattered to gain from it.
  static std::optional<ByteShuffle> of(std::span<const Index> offsets, Index most_windows);
  /// Reads nothing outside the span of the offsets.
  void run(const std::byte* from, std::byte* to) const;

  Index bytes = 0;
  Index windows = 0;  ///< For each sixteen.
  Dims starts;
  std::vector<std::uint8_t> picks;  ///< Positions within each window, or 0x80 for what another one gives.
};

}  // namespace fovea::simd
