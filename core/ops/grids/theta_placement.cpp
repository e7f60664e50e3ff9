#include "core/ops/grids/theta_placement.h"

#include "core/ops/grids/grid_plan.h"
#include "core/placement/places.h"

namespace fovea {
namespace {

// From the image's middle to where theta puts 1, in pixels.
Point theta_unit(const GridPlan& plan) {
  return {std::max(0.5, plan.across.pixels_a_unit()), std::max(0.5, plan.down.pixels_a_unit())};
}
Point theta_origin(const GridPlan& plan) { return {plan.across.extent / 2, plan.down.extent / 2}; }

// Where the patch's ±1 lands.
Footprint theta_footprint(const GridPlan& plan, const Place& theta, Index /*level*/) {
  const Point unit = theta_unit(plan);
  const auto at = [&](double u, double v) {
    return theta_origin(plan) + Point{(theta[0] * u + theta[1] * v + theta[2]) * unit.x,
                                      (theta[3] * u + theta[4] * v + theta[5]) * unit.y};
  };
  return {{at(-1, -1), at(1, -1), at(1, 1), at(-1, 1)}};
}

Edit fitted_theta(const GridPlan& plan, const Place& before, const Footprint& to) {
  const Point unit = theta_unit(plan);
  const std::array<Point, 3> columns = {to.across() * 0.5, to.down() * 0.5, to.centre() - theta_origin(plan)};
  Edit edit;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    edit.place[j] = dragged_number(before[j], columns[j].x / unit.x, unit.x);
    edit.place[3 + j] = dragged_number(before[3 + j], columns[j].y / unit.y, unit.y);
  }
  return edit;
}

Placing theta_placing(const Signature& signature) {
  const GridPlan plan = grid_plan(signature);
  return {.in = plan.in,
          .patches = plan.out,
          .columns = {"a", "b", "tx", "c", "d", "ty"},
          .convention = plan.down.align_corners ? "aligned" : "",
          .footprint = std::bind_front(theta_footprint, plan),
          .fitted = std::bind_front(fitted_theta, plan)};
}

}  // namespace

Placement theta_placement() {
  return {.input = "theta",
          .place_dims = {2, 3},
          .handles = {.resize = true, .rotate = true, .shear = true, .draw = true},
          .placing = theta_placing};
}

Tensor starting_theta(const Signature& signature) {
  const Placing placing = placing_of(signature);
  const Point extent{static_cast<double>(placing.in.width), static_cast<double>(placing.in.height)};
  const double side = 0.7 * std::min(extent.x, extent.y);
  // On the sample photo this sets the cat's eyes level.
  const Place theta =
      placing.fitted({}, Footprint::around({0.55 * extent.x, 0.52 * extent.y}, side, side).turned(0.15))
          .place;
  return build_places(placing, 1, [&](Index) { return theta; });
}

}  // namespace fovea
