#pragma once

#include "core/op/call.h"
#include "core/ops/boxes/box_math.h"
#include "core/sampling/taps.h"

namespace fovea {

enum BoxInput { kBoxImages, kBoxes, kBoxGrad };

BoxRule box_rule(const Signature& signature);

/// A bin with no sample inside has no taps.
AxisTaps taps_of(const BoxAxis& axis, Range wanted_bins);
inline AxisTaps taps_of(const BoxAxis& axis) { return taps_of(axis, {0, axis.bins}); }

/// The boxes of a call whose values have been checked.
class Boxes {
 public:
  explicit Boxes(const Call& call);

  const BoxRule& rule() const { return rule_; }
  Index image_of(Index box) const;
  /// For each image, its boxes in order.
  std::vector<Dims> by_image() const;
  /// Down, and across.
  std::array<BoxAxis, 2> axes(Index box) const;

 private:
  BoxRule rule_;
  Tensor boxes_;
  Index width_;
};

/// Whether the call's earlier run has this box's patch.
bool is_as_earlier(const Call& call, Index box);

/// The inputs from the first that the taps read to the last.
Range span_of(const AxisTaps& axis);
/// For each input within the span, the bins that read it.
AxisTaps readers_within(AxisTaps axis, Range span);

void require_sound_boxes(const Call& call, const Context& context);

}  // namespace fovea
