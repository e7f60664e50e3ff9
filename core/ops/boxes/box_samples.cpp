#include "core/ops/boxes/box_samples.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <cstring>
#include "core/base/error.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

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

AxisTaps taps_of(const BoxAxis& axis, Range wanted_bins) {
  AxisTaps all{axis.extent};
  all.taps.reserve(wanted_bins.size() * 4);
  all.starts.reserve(wanted_bins.size() + 1);
  for (Index bin = wanted_bins.start; bin < wanted_bins.stop; ++bin) {
    axis.for_each_tap(bin, [&](Index source, double weight) { all.taps.push_back({source, weight}); });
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
  return {rule_.axis(numbers, true), rule_.axis(numbers, false)};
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
