#pragma once

#include <span>

#include "core/base/basics.h"

namespace fovea {

/// One term of a weighted sum along an axis.
struct Tap {
  Index source = 0;
  double weight = 0;
};

/// The taps of each output along one axis, by rising source. None has the weight 0, so a NaN there does not
/// spread.
struct AxisTaps {
  Index inputs = 0;
  std::vector<Tap> taps;
  Dims starts = {0};  ///< Of each output's taps, and then their end.

  Index outputs() const { return std::ssize(starts) - 1; }
  std::span<const Tap> of(Index output) const {
    return {taps.data() + starts[output], taps.data() + starts[output + 1]};
  }
  /// The most that one output has.
  Index widest() const;
  /// For each input, the outputs that read it.
  AxisTaps transposed() const;
};

/// The sources, as runs of neighbours.
std::vector<Range> source_runs(std::span<const Tap> taps);

}  // namespace fovea
