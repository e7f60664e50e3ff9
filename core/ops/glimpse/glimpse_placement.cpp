#include "core/ops/glimpse/glimpse_placement.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/ops/glimpse/windows.h"
#include "core/placement/places.h"

namespace fovea {
namespace {

Offset offset_of(const Place& place, Coordinates coordinates) {
  return {place[coordinates.y_slot()], place[1 - coordinates.y_slot()]};
}

Place place_of(Offset offset, Coordinates coordinates) {
  return coordinates.y_slot() == 0 ? Place{offset.y, offset.x} : Place{offset.x, offset.y};
}

Footprint glimpse_footprint(const GlimpseGeometry& geometry, const Place& place, Index level) {
  const Offset at = offset_of(place, geometry.coordinates);
  if (std::isnan(at.y) || std::isnan(at.x)) return Footprint::around({NAN, NAN}, 0, 0);
  return Footprint::of(geometry.level(level).window(at.y, at.x));
}

// All glimpses take the size, and this one the place too.
Edit fitted_glimpse(GlimpseGeometry geometry, const Place& before, const Footprint& to) {
  const Window window = to.bounds();
  Edit edit;
  // So far out that a double cannot hold the size, it has not been changed.
  const bool is_exact = std::max(std::abs(to.corners[0].x), std::abs(to.corners[0].y)) < 0x1p52;
  if (is_exact &&
      (window.rows.size() != geometry.glimpses.height || window.columns.size() != geometry.glimpses.width)) {
    geometry.glimpses.height = window.rows.size();
    geometry.glimpses.width = window.columns.size();
    edit.arguments = with_window_size({}, window.rows.size(), window.columns.size());
  }
  edit.place = place_of(offset_for_window(geometry, window, offset_of(before, geometry.coordinates)),
                        geometry.coordinates);
  return edit;
}

Placing glimpse_placing(const Signature& signature) {
  const GlimpseGeometry geometry = glimpse_geometry(signature);
  const Coordinates coordinates = geometry.coordinates;
  return {.in = geometry.in,
          .patches = geometry.glimpses,
          .levels = geometry.scales,
          .columns = coordinates.y_slot() == 0 ? Lines{"y", "x"} : Lines{"x", "y"},
          .convention = fmt::format("{} {} {}", static_cast<int>(coordinates.convention),
                                    coordinates.normalized, coordinates.centered),
          .units = PointUnits{offset_scale(coordinates, geometry.in.height),
                              offset_scale(coordinates, geometry.in.width), !coordinates.normalized,
                              is_corner_offset(coordinates)},
          .footprint = std::bind_front(glimpse_footprint, geometry),
          .fitted = std::bind_front(fitted_glimpse, geometry)};
}

void suit_glimpse_units(const Signature& signature, const std::vector<double>& values, Arguments& arguments) {
  const Coordinates coordinates = glimpse_geometry(signature).coordinates;
  if (coordinates.convention == Convention::ram) return;
  const auto mostly = [&](const auto& holds) {
    return 2 * std::ranges::count_if(values, holds) > std::ssize(values);
  };
  if (!arguments.contains("normalized") && mostly([](double value) { return std::abs(value) > 2; })) {
    arguments["normalized"] = "false";
    arguments.emplace("centered", "false");
  } else if (!coordinates.normalized &&
             mostly([](double value) { return std::abs(value) < 1 && value != 0; })) {
    arguments.erase("normalized");
    arguments.erase("centered");
  }
}

}  // namespace

Placement glimpse_placement() {
  return {.input = "offsets",
          .handles = {.resize = true},
          .placing = glimpse_placing,
          .suit_units = suit_glimpse_units};
}

Tensor starting_offsets(const Signature& signature) {
  // On the sample photo these fall on both eyes, the nose and a corner.
  constexpr std::array<Offset, 4> kSpots = {
      {{-0.24F, -0.24F}, {-0.1F, 0.41F}, {0.6F, 0.17F}, {0.9F, -0.94F}}};
  const GlimpseGeometry geometry = glimpse_geometry(signature);
  GlimpseGeometry standard = geometry;
  standard.coordinates = {};
  std::array<Place, kSpots.size()> spots;
  std::ranges::transform(kSpots, spots.begin(), [&](Offset spot) {
    return place_of(offset_for_window(geometry, standard.window(spot.y, spot.x), spot), geometry.coordinates);
  });
  return build_places(placing_of(signature), std::ssize(spots),
                      [&](Index i) { return spots[i % spots.size()]; });
}

}  // namespace fovea
