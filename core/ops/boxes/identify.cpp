#include "core/ops/boxes/identify.h"

#include <cmath>
#include <set>
#include "core/ops/boxes/boxes.h"

namespace fovea {
namespace {

constexpr const char* kTellingBoxes =
    "boxes with fractions of a pixel, unequal sides and one over the edge, on an image whose values all "
    "differ";

std::vector<Candidate> box_readings(const Clues& clues) {
  return clues.inputs[1] ? with_each(patch_readings(clues), "box_format", box_format_names())
                         : std::vector<Candidate>();
}

// A feature map's usual strides, and those that would make it from an image of a usual size.
Lines likely_spatial_scales(const ImageGeometry& features) {
  std::set<double, std::greater<>> scales;
  for (const double stride : {1, 2, 4, 7, 8, 14, 16, 32, 64}) scales.insert(1 / stride);
  for (const double side : {224, 256, 384, 512, 640})
    scales.insert(static_cast<double>(features.width) / side);
  Lines texts;
  for (const double scale : scales) texts.push_back(Param::number_text(scale));
  return texts;
}

std::vector<Candidate> roi_candidates(const Clues& clues) {
  std::vector<Candidate> all;
  for (const Candidate& reading : box_readings(clues)) {
    const auto layout = static_cast<Layout>(
        std::ranges::find(layout_names(), reading.arguments.at("layout")) - layout_names().begin());
    std::ranges::copy(with_each({reading}, "spatial_scale",
                                likely_spatial_scales(image_geometry(clues.inputs[0].spec().shape, layout))),
                      std::back_inserter(all));
    std::ranges::copy(with_each({reading}, "box_units", {"fraction", "thousandths"}),
                      std::back_inserter(all));
  }
  return with_each(with_each(all, "aligned", {"false", "true"}), "sampling_ratio", {"0", "1", "2", "3", "4"});
}

std::string boxes_summary(const Call& call) {
  Arguments arguments = call.arguments();
  const std::string start = fmt::format("{} to {} on {}, with {} boxes in {}", call.op->name,
                                        replace_all(arguments["size"], ",", "×"), arguments["layout"],
                                        arguments["box_format"], arguments["box_units"]);
  if (arguments.contains("method"))
    return fmt::format("{}, {}, and fill {}", start, arguments["method"], arguments["fill"]);
  return fmt::format("{}, spatial_scale {}, sampling_ratio {}, and {}aligned", start,
                     arguments["spatial_scale"], arguments["sampling_ratio"],
                     arguments["aligned"] == "true" ? "" : "not ");
}

// The fill is the value that most often follows itself.
std::string likely_fill(const Tensor& observed) {
  std::map<double, Index> repeats = {{0, 0}};
  for (Index i = 1; i < std::min<Index>(observed.size(), 1 << 18); ++i) {
    if (const double value = observed.flat_at(i).to_double();
        value == observed.flat_at(i - 1).to_double() && std::isfinite(value))
      ++repeats[value];
  }
  return Param::number_text(rounded_to_digits(
      std::ranges::max_element(repeats, {}, [](const auto& entry) { return entry.second; })->first, 7));
}

std::vector<Candidate> crop_candidates(const Clues& clues) {
  const std::vector<Candidate> all =
      with_each(with_each(box_readings(clues), "box_units", {"fraction", "pixels", "thousandths"}), "method",
                {"linear", "nearest"});
  return all.empty() ? all : with_each(all, "fill", {"0", likely_fill(clues.observed)});
}

}  // namespace

Identification identify_roi_align() { return {roi_candidates, boxes_summary, kTellingBoxes}; }

Identification identify_crop_and_resize() { return {crop_candidates, boxes_summary, kTellingBoxes}; }

}  // namespace fovea
