#pragma once

#include "core/op/call.h"
#include "core/ops/boxes/boxes.h"
#include "core/sampling/taps.h"

namespace fovea {

enum BoxInput { kBoxImages, kBoxes, kBoxGrad };

/// What both ops' signatures come to.
struct BoxRule {
  ImageGeometry in;
  ImageGeometry out;  ///< One image a box.
  BoxFormat format = BoxFormat::xyxy;
  BoxUnits units = BoxUnits::pixels;
  std::optional<RoiAlignOptions> roi;  ///< Nothing for crop_and_resize.
  bool is_nearest = false;
  double fill = 0;

  /// What the boxes call the whole of an axis of this many pixels.
  double whole(Index extent, BoxUnits measured_in) const;
};

BoxRule box_rule(const Signature& signature);

/// One axis of one box, cut into bins with `count` samples each. A pixel's centre is a whole number. The
/// arithmetic is the libraries' own, in float32, since that decides which samples fall outside.
struct BoxAxis {
  Index extent = 0;
  Index bins = 0;
  float start = 0;
  float step = 0;  ///< From bin to bin.
  Index count = 1;
  bool is_roi = false;
  bool is_nearest = false;

  float position(Index bin, Index sample) const;
  bool is_inside(double at) const;
  /// A bin with no sample inside has no taps.
  AxisTaps taps(Range wanted_bins) const;
  AxisTaps taps() const { return taps({0, bins}); }
};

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
