#include "core/placement/places.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/placement/box_rows.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

Tensor build_places(const Dims& dims, Index width, const std::function<Place(Index)>& place_of) {
  TensorBuilder places({DType::float32, Shape(dims)}, "places");
  const Index count = places.size() / width;
  for (Index i = 0; i < count; ++i) std::copy_n(place_of(i).begin(), width, places.data<float>() + i * width);
  return places.finish();
}

float coordinate_of(const AxisScale& scale, double point, std::optional<double> zoom) {
  if (!zoom) return as_finite_float(scale.coordinate(point));
  const double unit = std::pow(10, std::ceil(std::log10(scale.pixels_per_unit * std::max(1.0, *zoom))));
  // Adding zero turns -0 into 0.
  return as_finite_float(std::round(scale.coordinate(point) * unit) / unit + 0.0);
}

// `source_of(i)` is the place that each one was, or -1 for `added`.
Tensor rebuilt_places(const Tensor& places, const Placing& placing, Index each,
                      const std::function<Index(Index)>& source_of, const Place& added = {}) {
  const auto place_of = [&](Index i) {
    return source_of(i) < 0 ? added : place_at(places, placing, source_of(i));
  };
  const Tensor built = placing.names_images
                           ? build_places(Dims{each, placing.width()}, placing.width(), place_of)
                           : build_places(placing, each, place_of);
  return with_notes_of(built, built.size() / placing.width(), places, source_of);
}

Point patch_size(const Placing& placing) {
  if (placing.handles.draw)
    return Point{1, 1} * (static_cast<double>(std::min(placing.in.height, placing.in.width)) / 4);
  return {static_cast<double>(placing.patches.width), static_cast<double>(placing.patches.height)};
}

}  // namespace

float as_finite_float(double value) {
  return static_cast<float>(std::clamp<double>(value, -FLT_MAX, FLT_MAX));
}

float dragged_number(float before, double wanted, double pixels_a_unit) {
  const double steps = std::pow(10, std::ceil(std::log10(100 * pixels_a_unit)));
  return std::abs(wanted - before) * steps < 0.5 ? before
                                                 : as_finite_float(std::round(wanted * steps) / steps + 0.0);
}

Place place_at(const Tensor& places, const Placing& placing, Index which) {
  std::array<double, Place().size()> numbers{};
  read_values(places, {which * placing.width(), placing.width()}, numbers.data());
  Place place;
  std::ranges::transform(numbers, place.begin(), as_finite_float);
  return place;
}

Tensor build_places(const Placing& placing, Index each, const std::function<Place(Index)>& place_of) {
  if (placing.names_images) {
    return build_places(Dims{placing.in.images * each, placing.width()}, placing.width(), [&](Index i) {
      Place place = place_of(i);
      place[0] = static_cast<float>(Index{i / each});
      return place;
    });
  }
  Dims dims = placing.in.images == 1 ? Dims{each} : Dims{placing.in.images, each};
  dims.insert(dims.end(), placing.place_dims.begin(), placing.place_dims.end());
  return build_places(dims, placing.width(), place_of);
}

Point anchor_of(const Placing& placing, const Place& place) {
  if (!placing.units) return placing.footprint(place, 0).centre();
  return {placing.units->across.point(place[placing.column("x")]),
          placing.units->down.point(place[placing.column("y")])};
}

Place place_anchored_at(const Placing& placing, Point anchor, std::optional<double> zoom) {
  if (!placing.units)
    return placing.fitted({}, Footprint::around(anchor, patch_size(placing).x, patch_size(placing).y)).place;
  Place place{};
  place[placing.column("y")] = coordinate_of(placing.units->down, anchor.y, zoom);
  place[placing.column("x")] = coordinate_of(placing.units->across, anchor.x, zoom);
  return place;
}

Place place_centred_at(const Placing& placing, Point centre) {
  return place_anchored_at(
      placing, placing.units && placing.units->names_corner ? centre - patch_size(placing) * 0.5 : centre);
}

Place shifted_place(const Placing& placing, const Place& place, Point by, double zoom) {
  if (by == Point()) return place;
  if (!placing.units) return placing.fitted(place, placing.footprint(place, 0).shifted(by)).place;
  Place moved = place_anchored_at(placing, anchor_of(placing, place) + by, zoom);
  // A number that the move leaves alone keeps all its digits.
  if (by.y == 0) moved[placing.column("y")] = place[placing.column("y")];
  if (by.x == 0) moved[placing.column("x")] = place[placing.column("x")];
  return moved;
}

Tensor with_place(const Tensor& places, const Placing& placing, Index which, const Place& place) {
  // A drag calls this at every move, on a whole batch's places.
  TensorBuilder moved({.shape = places.spec().shape, .boxes = places.spec().boxes}, placing.input);
  read_values(places, {0, places.size()}, moved.data<float>());
  std::copy_n(place.begin(), placing.width(), moved.data<float>() + which * placing.width());
  return moved.finish();
}

Tensor with_place_added(const Tensor& places, const Placing& placing, Index image, Place place) {
  if (placing.names_images) place[0] = static_cast<float>(image);
  const Index each = (placing.names_images ? placing.count() : placing.places_of(0).size()) + 1;
  return rebuilt_places(
      places, placing, each, [&](Index i) { return i % each == each - 1 ? -1 : i - i / each; }, place);
}

Tensor with_place_removed(const Tensor& places, const Placing& placing, Index which) {
  const Index each = (placing.names_images ? placing.count() : placing.places_of(0).size()) - 1;
  return rebuilt_places(places, placing, each,
                        [&](Index i) { return i + i / each + (i % each >= which % (each + 1) ? 1 : 0); });
}

Tensor places_for_batch(const Tensor& places, const Placing& from, const Placing& to) {
  const Index each = std::min(from.places_of(0).size(), from.count());
  const Tensor built = build_places(to, each, [&](Index i) {
    Place place = place_at(places, from, i % each);
    if (from.names_images) std::shift_left(place.begin(), place.end(), 1);
    return place;
  });
  return with_notes_of(built, built.size() / to.width(), places, [&](Index i) { return i % each; });
}

Tensor converted_places(const Tensor& places, const Placing& from, const Placing& to) {
  const Tensor converted = build_places(places.dims(), to.width(), [&](Index i) {
    const Place old = place_at(places, from, i);
    Place reordered{};
    for (Index k = 0; k < to.width(); ++k) {
      if (const Index was = from.column(to.columns[k]); was >= 0) reordered[k] = old[was];
    }
    const Footprint footprint = from.footprint(old, 0);
    return footprint.is_finite() ? to.fitted(reordered, footprint).place : reordered;
  });
  return with_notes_of(converted, converted.size() / to.width(), places, std::identity());
}

}  // namespace fovea
