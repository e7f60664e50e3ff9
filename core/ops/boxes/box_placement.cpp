#include "core/ops/boxes/box_placement.h"

#include <cmath>

#include "core/ops/boxes/box_samples.h"
#include "core/placement/places.h"

namespace fovea {
namespace {

Point pixels_a_unit(const BoxRule& rule) {
  const auto along = [&](Index extent) {
    return static_cast<double>(extent) / rule.whole(extent, rule.units);
  };
  return {along(rule.in.width), along(rule.in.height)};
}

// The box as its owner means it. Where the op puts its samples is the mesh's to show.
Footprint box_footprint(const BoxRule& rule, const Place& place, Index /*level*/) {
  const auto [x1, y1, x2, y2] = box_corners<double>(rule.format, {place[0], place[1], place[2], place[3]});
  const Point scale = pixels_a_unit(rule);
  return Footprint::between({x1 * scale.x, y1 * scale.y}, {x2 * scale.x, y2 * scale.y});
}

Edit fitted_box(const BoxRule& rule, const Place& before, const Footprint& to) {
  const Point scale = pixels_a_unit(rule);
  const std::array<double, 4> numbers =
      box_numbers(rule.format, {to.corners[0].x / scale.x, to.corners[0].y / scale.y,
                                to.corners[2].x / scale.x, to.corners[2].y / scale.y});
  Edit edit;
  for (std::size_t i = 0; i < numbers.size(); ++i)
    edit.place[i] = dragged_number(before[i], numbers[i], std::max(scale.x, scale.y));
  return edit;
}

Placing box_placing(const Signature& signature) {
  const BoxRule rule = box_rule(signature);
  return {.in = rule.in,
          .patches = rule.out,
          .columns = box_column_names(rule.format),
          .convention = fmt::format("{} {} {}", static_cast<int>(rule.format), static_cast<int>(rule.units),
                                    pixels_a_unit(rule).x),
          .box_format = rule.format,
          .footprint = std::bind_front(box_footprint, rule),
          .fitted = std::bind_front(fitted_box, rule)};
}

// Numbers that make sense as two corners nearly always are. COCO has xywh in pixels, and YOLO and DETR cxcywh
// in fractions.
std::vector<PlaceConvention> every_box_reading() {
  std::vector<PlaceConvention> readings;
  for (const std::string units : {"pixels", "fraction", "thousandths"}) {
    const std::array favours = {0.2, 0.18, units == "pixels" ? 0.05 : 0, units == "fraction" ? 0.05 : 0};
    for (std::size_t i = 0; i < favours.size(); ++i)
      readings.push_back({{{"box_format", box_format_names()[i]}, {"box_units", units}},
                          favours[i] + (units == "pixels" ? 0.03 : 0)});
  }
  return readings;
}

}  // namespace

Placement box_placement() {
  return {.input = "boxes",
          .place_dims = {4},
          .handles = {.resize = true, .draw = true},
          .placing = box_placing,
          .conventions = every_box_reading()};
}

Tensor starting_boxes(const Signature& signature) {
  // On the sample photo these hold both eyes and the nose.
  constexpr std::array<std::array<double, 4>, 3> kShares = {
      {{0.28, 0.25, 0.48, 0.52}, {0.62, 0.33, 0.79, 0.57}, {0.48, 0.7, 0.68, 0.93}}};
  const Placing placing = placing_of(signature);
  const auto at = [&](double x, double y) {
    return Point{x * static_cast<double>(placing.in.width), y * static_cast<double>(placing.in.height)};
  };
  return build_places(placing, std::ssize(kShares), [&](Index i) {
    const auto [left, top, right, bottom] = kShares[i % kShares.size()];
    return placing.fitted({}, Footprint::between(at(left, top), at(right, bottom))).place;
  });
}

}  // namespace fovea
