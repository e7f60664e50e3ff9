#include "core/ops/boxes/box_samples.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <cstring>
#include "core/base/error.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

// The first of `samples` for which `holds` is false, where it is true of all before and none after.
Index first_without(Range samples, const auto& holds) {
  while (samples.size() > 0) {
    const Index middle = samples.start + samples.size() / 2;
    holds(middle) ? samples.start = middle + 1 : samples.stop = middle;
  }
  return samples.start;
}

void add_tap(AxisTaps& all, Index source, double weight) {
  if (weight == 0) return;
  auto place = all.taps.end();
  while (place - all.taps.begin() > all.starts.back() && (place - 1)->source >= source) --place;
  place != all.taps.end() && place->source == source ? void(place->weight += weight)
                                                     : void(all.taps.insert(place, {source, weight}));
}

void add_sample(AxisTaps& all, const BoxAxis& axis, double at, double weight) {
  if (!axis.is_inside(at)) return;
  const double kept =
      std::clamp(axis.is_nearest ? std::floor(at + 0.5) : at, 0.0, static_cast<double>(axis.extent - 1));
  const auto below = static_cast<Index>(kept);
  const double part = kept - static_cast<double>(below);
  add_tap(all, below, weight * (1 - part));
  add_tap(all, below + 1, weight * part);
}

// A huge box has its samples about a pixel apart, so only few lie inside, unless float32 rounds many alike.
void add_many_samples(AxisTaps& all, const BoxAxis& axis, Index bin) {
  Index sample = first_without({0, axis.count}, [&](Index i) { return axis.position(bin, i) < -1; });
  while (sample < axis.count && axis.is_inside(axis.position(bin, sample))) {
    const float at = axis.position(bin, sample);
    const auto is_alike = [&](Index i) { return axis.position(bin, i) == at; };
    const Index next = is_alike(sample + 1) ? first_without({sample, axis.count}, is_alike) : sample + 1;
    add_sample(all, axis, at, static_cast<double>(next - sample) / static_cast<double>(axis.count));
    sample = next;
  }
}

BoxAxis roi_axis(const RoiAlignOptions& options, Index extent, Index bins, float low, float high) {
  const auto scaled = [&](float corner) {
    return corner * static_cast<float>(options.spatial_scale) - (options.aligned ? 0.5F : 0);
  };
  const float length = scaled(high) - scaled(low);
  const float step = (options.aligned ? length : std::max(length, 1.0F)) / static_cast<float>(bins);
  const Index adaptive = step > 0 ? static_cast<Index>(std::min(std::ceil(step), 0x1p62F)) : 0;
  return {extent, bins, scaled(low), step, options.sampling_ratio > 0 ? options.sampling_ratio : adaptive,
          true};
}

BoxAxis crop_axis(bool is_nearest, Index extent, Index bins, float low, float high) {
  const auto last = static_cast<float>(extent - 1);
  BoxAxis axis{.extent = extent, .bins = bins, .is_nearest = is_nearest};
  axis.start =
      bins > 1 ? low * last : static_cast<float>(0.5 * (low + high) * static_cast<double>(extent - 1));
  axis.step = bins > 1 ? (high - low) * last / static_cast<float>(bins - 1) : 0;
  return axis;
}

template <class Options>
BoxRule shared_rule(const Signature& signature, const Options& options) {
  const ImageGeometry in = image_geometry(signature.spec(kBoxImages).shape, options.layout.value());
  const Shape& boxes = signature.spec(kBoxes).shape;
  const Index count = boxes.is_known() && boxes.rank() > 0
                          ? element_count({boxes.dims().begin(), boxes.dims().end() - 1})
                          : 1;
  return {in,
          {count, options.size[0], options.size[1], in.channels, in.channels_first},
          options.box_format,
          options.box_units};
}

}  // namespace

double BoxRule::whole(Index extent, BoxUnits measured_in) const {
  if (measured_in != BoxUnits::pixels) return measured_in == BoxUnits::fraction ? 1 : 1000;
  return static_cast<double>(extent) / (roi ? roi->spatial_scale : 1);
}

BoxRule box_rule(const Signature& signature) {
  if (const auto* roi = std::any_cast<RoiAlignOptions>(&signature.parsed_options)) {
    BoxRule rule = shared_rule(signature, *roi);
    rule.roi = *roi;
    return rule;
  }
  const auto& crop = signature.options<CropAndResizeOptions>();
  BoxRule rule = shared_rule(signature, crop);
  rule.is_nearest = crop.method == SampleMethod::nearest;
  rule.fill = crop.fill;
  return rule;
}

float BoxAxis::position(Index bin, Index sample) const {
  const float edge = start + static_cast<float>(bin) * step;
  return is_roi
             ? edge + static_cast<float>(static_cast<double>(sample) + 0.5) * step / static_cast<float>(count)
             : edge;
}

bool BoxAxis::is_inside(double at) const {
  const double slack = is_roi ? 1 : 0;
  return at >= -slack && at <= static_cast<double>(extent - 1) + slack;
}

AxisTaps BoxAxis::taps(Range wanted_bins) const {
  constexpr Index kFewSamples = 16;
  AxisTaps all{extent};
  all.taps.reserve(wanted_bins.size() * 4);
  all.starts.reserve(wanted_bins.size() + 1);
  for (Index bin = wanted_bins.start; bin < wanted_bins.stop; ++bin) {
    if (count > kFewSamples && step > 0) {
      add_many_samples(all, *this, bin);
    } else {
      for (Index i = 0; i < count; ++i)
        add_sample(all, *this, position(bin, i), 1 / static_cast<double>(count));
    }
    all.starts.push_back(std::ssize(all.taps));
  }
  return all;
}

Boxes::Boxes(const Call& call)
    : rule_(box_rule(call)), boxes_(call.inputs[kBoxes]), width_(boxes_.dims().back()) {}

Index Boxes::image_of(Index box) const {
  if (width_ == 5) return static_cast<Index>(operand(boxes_, box * width_));
  return box / (rule_.out.images / rule_.in.images);
}

std::vector<Dims> Boxes::by_image() const {
  std::vector<Dims> lists(rule_.in.images);
  for (Index box = 0; box < rule_.out.images; ++box) lists[image_of(box)].push_back(box);
  return lists;
}

std::array<BoxAxis, 2> Boxes::axes(Index box) const {
  std::array<float, 4> numbers;
  read_values(boxes_, {(box + 1) * width_ - 4, 4}, numbers.data());
  const auto [x1, y1, x2, y2] = box_corners(rule_.format, numbers);
  const auto axis = [this](Index extent, Index bins, float low, float high) {
    const auto converted = [&](double corner) {
      return static_cast<float>(corner *
                                rule_.whole(extent, rule_.roi ? BoxUnits::pixels : BoxUnits::fraction) /
                                rule_.whole(extent, rule_.units));
    };
    return rule_.roi ? roi_axis(*rule_.roi, extent, bins, converted(low), converted(high))
                     : crop_axis(rule_.is_nearest, extent, bins, converted(low), converted(high));
  };
  return {axis(rule_.in.height, rule_.out.height, y1, y2), axis(rule_.in.width, rule_.out.width, x1, x2)};
}

bool is_as_earlier(const Call& call, Index box) {
  const EarlierRun* earlier = call.earlier.get();
  if (!earlier || (earlier->blank && (*earlier->blank)[box])) return false;
  const Tensor& boxes = call.inputs[kBoxes];
  const Index width = boxes.dims().back();
  return std::memcmp(boxes.bytes(box * width), earlier->places.bytes(box * width),
                     width * size_of(boxes.dtype())) == 0;
}

Range span_of(const AxisTaps& axis) {
  if (axis.taps.empty()) return {};
  const auto [first, last] = std::ranges::minmax(axis.taps, {}, &Tap::source);
  return {first.source, last.source + 1};
}

AxisTaps readers_within(AxisTaps axis, Range span) {
  axis.inputs = span.size();
  for (Tap& tap : axis.taps) tap.source -= span.start;
  return axis.transposed();
}

void require_sound_boxes(const Call& call, const Context& context) {
  const Tensor& boxes = call.inputs[kBoxes];
  const auto images = static_cast<double>(box_rule(call).in.images);
  context.for_chunks(boxes.size(), kChunkElements, [&](Range chunk) {
    for (Index i = chunk.start; i < chunk.stop; ++i) {
      const double value = operand(boxes, i);
      const bool is_index = boxes.dims().back() == 5 && i % 5 == 0;
      if (is_index ? value >= 0 && value < images && value == std::floor(value)
                   : std::isfinite(static_cast<float>(value)))
        continue;
      refuse("boxes", "element {} is {}; {}", index_text(unflatten(boxes.dims(), i)), boxes.flat_at(i).text(),
             is_index
                 ? fmt::format("the first of five numbers is the image's index, from 0 to {}", images - 1)
                 : "every number must be finite in float32");
    }
  });
}

}  // namespace fovea
