#pragma once

#include <optional>
#include <span>
#include "core/base/basics.h"
#include "core/base/scratch.h"

namespace fovea::simd {

/// Gathers bytes a vector at a time, where each vector comes from a few windows of the source.
struct ByteShuffle {
  /// Runs of so many bytes are to come from `runs`, and lie end to end. Nothing if they are too long or too
  /// scattered to gain from it.
  static std::optional<ByteShuffle> of(std::span<const Index> runs, Index run_bytes);
  /// Reads nothing outside the span of the runs.
  void run(const std::byte* from, std::byte* to) const;

  Index bytes = 0;
  Index width = 0;    ///< Of a vector, and of a window.
  Index windows = 0;  ///< For each vector.
  Index origin = 0;   ///< What the starts count from.
  std::vector<std::int32_t> starts;
  Scratch<std::uint8_t> picks;  ///< Positions within each window, or 0x80 for what another one gives.
};

/// The most bytes among which the processor picks with one instruction.
Index widest_byte_shuffle();

}  // namespace fovea::simd
