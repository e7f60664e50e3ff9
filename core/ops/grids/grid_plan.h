#pragma once

#include "core/op/call.h"
#include "core/ops/grids/grid_math.h"
#include "core/tensor/values.h"

namespace fovea {

enum GridInput { kGridImages, kGridPlaces, kGridGrad };

GridPlan grid_plan(const Signature& signature);
/// Whether this is a gradient for the grid or theta.
bool is_for_places(const Signature& signature);

/// The points of a call's grids, one at a time.
struct GridPoints {
  GridPlan plan;
  Tensor places;

  explicit GridPoints(const Call& call) : plan(grid_plan(call)), places(call.inputs[kGridPlaces]) {}

  GridPosition position(Index patch, Index y, Index x) const {
    return plan.position(patch, y, x, [this](Index flat) { return operand(places, flat); });
  }
  GridPoint at(Index patch, Index y, Index x) const { return plan.point_at(position(patch, y, x)); }
  Range patches_of(Index image) const {
    const Index each = plan.out.images / plan.in.images;
    return {image * each, (image + 1) * each};
  }

  /// Visits `(pixel, tap's pixel, weight)` for each tap of an image's patches, in the order that a gradient
  /// adds them up. Only taps within `rows` count.
  template <class Visit>
  void for_each_tap(Index image, Range rows, const Context& context, Visit visit) const {
    for (Index row = patches_of(image).start * plan.out.height;
         row < patches_of(image).stop * plan.out.height; ++row) {
      context.check();
      for (Pixel out{row / plan.out.height, row % plan.out.height}; out.x < plan.out.width; ++out.x) {
        const GridPosition where = position(out.image, out.y, out.x);
        const GridTaps down = plan.down.taps_at(plan.method, where.y);
        if (std::none_of(down.sources.begin(), down.sources.begin() + down.count,
                         [&](double y) { return rows.contains(static_cast<Index>(y)); }))
          continue;
        const GridTaps across = plan.across.taps_at(plan.method, where.x);
        for (int i = 0; i < down.count; ++i) {
          for (int j = 0; j < across.count && down.weights[i] != 0 && rows.contains(down.source(i)); ++j) {
            if (across.weights[j] != 0)
              visit(out, Pixel{image, down.source(i), across.source(j)}, down.weights[i] * across.weights[j]);
          }
        }
      }
    }
  }
};

void require_sound_places(const Call& call, const Context& context);

}  // namespace fovea
