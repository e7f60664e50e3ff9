#pragma once

#include <vector>

#include "core/ops/glimpse/glimpse_math.h"

namespace fovea::simd {

/// One image's fill ranges, channel after channel and round again, so that a vector can start at any channel.
class FillTable {
 public:
  /// With `marks_ties`, a value so near a half that the vector normal's last bits could round it the other
  /// way comes out as NaN.
  void tabulate(Noise noise, const FillRange* ranges, Index channels, bool marks_ties);

  /// `fill_value` for each draw, the first of which is for `channel`. Reads and writes up to 8 values past
  /// `count`. Returns whether any is NaN.
  bool apply(const float* draws, Index count, Index channel, double* out) const;
  /// The same rounded to float, for a table that marks no ties. It writes nothing past `count`.
  void apply(const float* draws, Index count, Index channel, float* out) const;

  struct Columns {
    Index channels = 1;
    Index period = 1;
    std::vector<double> half_base, half_gain, lo, hi, farthest_from_whole;
  };

 private:
  Columns columns_;
};

}  // namespace fovea::simd
