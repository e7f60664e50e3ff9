#include "core/ops/grids/grid_plan.h"

#include <cmath>
#include "core/base/error.h"
#include "core/op/gradient.h"
#include "core/simd/arrays.h"

namespace fovea {
namespace {

template <class Options>
GridPlan plan_from(const Signature& signature, const Options& options, std::array<Index, 2> size,
                   int place_rank) {
  const ImageGeometry in = image_geometry(signature.spec(kGridImages).shape, options.layout.value());
  const Spec& places = signature.spec(kGridPlaces);
  const Index count =
      places.shape.is_known()
          ? element_count({places.shape.dims().begin(), places.shape.dims().end() - place_rank})
          : 1;
  const auto axis = [&](Index extent) {
    return GridAxis{static_cast<double>(extent), options.padding, options.align_corners};
  };
  return {in,
          {count, size[0], size[1], in.channels, in.channels_first},
          axis(in.height),
          axis(in.width),
          options.method,
          place_rank == 2,
          places.dtype == DType::float64};
}

}  // namespace

GridPlan grid_plan(const Signature& signature) {
  if (const auto* options = std::any_cast<SpatialTransformerOptions>(&signature.parsed_options))
    return plan_from(signature, *options, options->size, 2);
  const Shape& grid = signature.spec(kGridPlaces).shape;
  return plan_from(signature, signature.options<GridSampleOptions>(),
                   {grid[grid.rank() - 3], grid[grid.rank() - 2]}, 3);
}

bool is_for_places(const Signature& signature) {
  return !signature.op->forward.empty() && wrt_of(signature) != "input";
}

void require_sound_places(const Call& call, const Context& context) {
  const Tensor& places = call.inputs[kGridPlaces];
  const bool has_theta = grid_plan(call).has_theta;
  context.for_chunks(places.size(), 8 * kChunkElements, [&](Range chunk) {
    Scratch<float> scratch;
    const simd::Extremes found =
        simd::extremes(floats_of(places, {chunk.start, chunk.size()}, scratch), chunk.size());
    for (Index i = chunk.start; (has_theta ? !found.all_finite() : found.has_nan) && i < chunk.stop; ++i) {
      const auto value = static_cast<float>(operand(places, i));
      if (has_theta ? std::isfinite(value) : !std::isnan(value)) continue;
      refuse(call.op->inputs[kGridPlaces].name, "element {} is {}; {}",
             index_text(unflatten(places.dims(), i)), places.flat_at(i).text(),
             has_theta ? "every number must be finite in float32" : "a position must be a number");
    }
  });
}

}  // namespace fovea
