#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include "core/ops/boxes/boxes.h"

namespace fovea {

// Where a box samples and how it weighs the pixels there, for the host and the device.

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

  FOVEA_HD float position(Index bin, Index sample) const {
    const float edge = start + static_cast<float>(bin) * step;
    return is_roi ? edge + static_cast<float>(static_cast<double>(sample) + 0.5) * step /
                               static_cast<float>(count)
                  : edge;
  }

  FOVEA_HD bool is_inside(double at) const {
    const double slack = is_roi ? 1 : 0;
    return at >= -slack && at <= static_cast<double>(extent - 1) + slack;
  }

  /// Visits `(position, weight)` for the bin's samples that lie inside, by rising position.
  template <class Visit>
  FOVEA_HD void for_each_sample(Index bin, Visit visit) const {
    constexpr Index kFewSamples = 16;
    if (count <= kFewSamples || !(step > 0)) {
      for (Index i = 0; i < count; ++i) {
        if (const float at = position(bin, step < 0 ? count - 1 - i : i); is_inside(at))
          visit(at, 1 / static_cast<double>(count));
      }
      return;
    }
    // A huge box has its samples about a pixel apart, so only few lie inside, unless float32 rounds many
    // alike.
    Index sample = first_without({0, count}, [&](Index i) { return position(bin, i) < -1; });
    while (sample < count && is_inside(position(bin, sample))) {
      const float at = position(bin, sample);
      const auto is_alike = [&](Index i) { return position(bin, i) == at; };
      const Index next = is_alike(sample + 1) ? first_without({sample, count}, is_alike) : sample + 1;
      visit(at, static_cast<double>(next - sample) / static_cast<double>(count));
      sample = next;
    }
  }

  /// Visits `(source, weight)` once for each pixel that has a weight, by rising source.
  template <class Visit>
  FOVEA_HD void for_each_tap(Index bin, Visit visit) const {
    Index first = 0;
    std::array<double, 2> weights{};
    const auto move_on = [&] {
      if (weights[0] != 0) visit(first, weights[0]);
      weights = {weights[1], 0};
      ++first;
    };
    for_each_sample(bin, [&](double at, double weight) {
      const double kept =
          std::min(std::max(is_nearest ? std::floor(at + 0.5) : at, 0.0), static_cast<double>(extent - 1));
      const auto below = static_cast<Index>(kept);
      for (int i = 0; i < 2 && first < below; ++i) move_on();
      first = below;
      const double part = kept - static_cast<double>(below);
      weights = {weights[0] + weight * (1 - part), weights[1] + weight * part};
    });
    for (int i = 0; i < 2; ++i) move_on();
  }

 private:
  // The first of `samples` for which `holds` is false, where it is true of all before and none after.
  template <class Test>
  static FOVEA_HD Index first_without(Range samples, const Test& holds) {
    while (samples.size() > 0) {
      const Index middle = samples.start + samples.size() / 2;
      holds(middle) ? samples.start = middle + 1 : samples.stop = middle;
    }
    return samples.start;
  }
};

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
  FOVEA_HD double whole(Index extent, BoxUnits measured_in) const {
    if (measured_in != BoxUnits::pixels) return measured_in == BoxUnits::fraction ? 1 : 1000;
    return static_cast<double>(extent) / (roi ? roi->spatial_scale : 1);
  }

  FOVEA_HD BoxAxis axis(const std::array<float, 4>& numbers, bool is_down) const {
    const auto [x1, y1, x2, y2] = box_corners(format, numbers);
    const Index extent = is_down ? in.height : in.width;
    const Index bins = is_down ? out.height : out.width;
    const auto converted = [&](double corner) {
      return static_cast<float>(corner * whole(extent, roi ? BoxUnits::pixels : BoxUnits::fraction) /
                                whole(extent, units));
    };
    const float low = converted(is_down ? y1 : x1);
    const float high = converted(is_down ? y2 : x2);
    return roi ? roi_axis(*roi, extent, bins, low, high) : crop_axis(is_nearest, extent, bins, low, high);
  }

 private:
  static FOVEA_HD BoxAxis roi_axis(const RoiAlignOptions& options, Index extent, Index bins, float low,
                                   float high) {
    const auto scaled = [&](float corner) {
      return corner * static_cast<float>(options.spatial_scale) - (options.aligned ? 0.5F : 0);
    };
    const float length = scaled(high) - scaled(low);
    const float step = (options.aligned ? length : std::max(length, 1.0F)) / static_cast<float>(bins);
    const Index adaptive = step > 0 ? static_cast<Index>(std::min(std::ceil(step), 0x1p62F)) : 0;
    return {extent, bins, scaled(low), step, options.sampling_ratio > 0 ? options.sampling_ratio : adaptive,
            true};
  }

  static FOVEA_HD BoxAxis crop_axis(bool is_nearest, Index extent, Index bins, float low, float high) {
    const auto last = static_cast<float>(extent - 1);
    BoxAxis axis{.extent = extent, .bins = bins, .is_nearest = is_nearest};
    axis.start =
        bins > 1 ? low * last : static_cast<float>(0.5 * (low + high) * static_cast<double>(extent - 1));
    axis.step = bins > 1 ? (high - low) * last / static_cast<float>(bins - 1) : 0;
    return axis;
  }
};

}  // namespace fovea
