#pragma once

#include <vector>
#include "core/sampling/patch_sums.h"
#include "core/sampling/taps.h"

namespace fovea {

/// Tap `i` of every bin, with weight 0 where a bin has fewer.
template <class Lane>
struct EvenTaps {
  int count = 0;
  Range bins;
  std::vector<std::int32_t> sources;
  std::vector<Lane> weights;
  bool are_neighbours = false;

  EvenTaps() = default;
  /// `axis` starts at bin `first_bin`.
  EvenTaps(const AxisTaps& axis, Index first_bin, Index stride);

  Index place(int tap, Index bin) const { return tap * bins.size() + bin - bins.start; }
};

/// The same for a box, or for some of its rows.
template <class Lane>
struct EvenBox {
  Index box = 0;
  Index image = 0;
  EvenTaps<Lane> down;
  EvenTaps<Lane> across;

  void sum_rows(Range rows, typename PatchSums<Lane>::Writer& writer) const;
};

}  // namespace fovea
