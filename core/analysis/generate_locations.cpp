#include "core/analysis/generate_locations.h"

#include <cmath>
#include "core/base/error.h"
#include "core/ops/random/random.h"
#include "core/placement/places.h"
#include "core/tensor/layout.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

// The point of a glimpse, as shares of the height and the width.
using PointMaker = std::function<std::array<double, 2>(Index glimpse)>;

PointMaker grid_points(const LocationRecipe& recipe, const ImageGeometry& in, const Context& context) {
  const auto count = static_cast<double>(recipe.count);
  // The rows that divide the count and leave the cells nearest to square, or for a prime a short last row.
  const double ideal = std::sqrt(count * static_cast<double>(in.height) / static_cast<double>(in.width));
  Index rows = std::clamp<Index>(std::llround(ideal), 1, recipe.count);
  for (const Index nearby : {rows + 1, rows - 1}) {
    if (recipe.count % rows != 0 && nearby > 1 && recipe.count % nearby == 0) rows = nearby;
  }
  const Index columns = ceil_div(recipe.count, rows);
  rows = ceil_div(recipe.count, columns);
  const Tensor draws = stateless_random_uniform({{in.images, recipe.count, 2}, recipe.seed}, context);
  return [=](Index glimpse) {
    const auto along = [&](Index cell, Index cells, Index slot) {
      const double stray = recipe.jitter * (draws.data<float>()[2 * glimpse + slot] - 0.5);
      return (static_cast<double>(cell) + 0.5 + stray) / static_cast<double>(cells);
    };
    return std::array{along(glimpse % recipe.count / columns, rows, 0),
                      along(glimpse % recipe.count % columns, columns, 1)};
  };
}

PointMaker cloud_points(const LocationRecipe& recipe, const ImageGeometry& in, const Context& context) {
  const Tensor draws = stateless_random_normal({{in.images, recipe.count, 2}, recipe.seed}, context);
  return [=](Index glimpse) {
    const float* pair = draws.data<float>() + 2 * glimpse;
    return std::array{recipe.centre_y + recipe.deviation * pair[0],
                      recipe.centre_x + recipe.deviation * pair[1]};
  };
}

Tensor saliency_logits(const LocationRecipe& recipe, const ImageGeometry& maps, const Context& context) {
  TensorBuilder logits({DType::float32, Shape({maps.images, maps.height * maps.width})}, "saliency");
  context.for_chunks(maps.images * maps.height, items_per_chunk(maps.width), [&](Range rows) {
    std::vector<double> channel(maps.width);
    for (Index row = rows.start; row < rows.stop; ++row) {
      std::vector<double> means(maps.width);
      for (Index c = 0; c < maps.channels; ++c) {
        read_values(recipe.saliency,
                    {maps.flat({row / maps.height, row % maps.height, 0, c}), maps.width, maps.x_stride()},
                    channel.data());
        for (Index x = 0; x < maps.width; ++x) means[x] += channel[x] / static_cast<double>(maps.channels);
      }
      for (Index x = 0; !recipe.saliency_is_logits && x < maps.width; ++x) {
        if (means[x] < 0)
          refuse("saliency", "has the negative weight {}; if its values are logits, say so",
                 step_number(means[x]));
        means[x] = std::log(means[x]);
      }
      write_values(logits, {row * maps.width, maps.width}, means.data());
    }
  });
  return logits.finish();
}

PointMaker saliency_points(const LocationRecipe& recipe, const ImageGeometry& in, const Context& context) {
  const std::optional<Layout> layout =
      recipe.saliency.size() > 0 ? guess_layout(recipe.saliency.spec()) : std::nullopt;
  if (!layout) refuse("saliency", "needs a map of rank 2 to 4 that is not empty");
  const bool one_each =
      recipe.saliency.rank() == 3 && in.images > 1 && recipe.saliency.dims()[0] == in.images;
  const ImageGeometry maps = image_geometry(recipe.saliency.spec().shape, one_each ? Layout::nhw : *layout);
  if (maps.images != 1 && maps.images != in.images)
    refuse("saliency", "has {} maps, and there are {} images; it needs one, or one for each", maps.images,
           in.images);
  const Tensor cells = stateless_multinomial(
      saliency_logits(recipe, maps, context),
      {.num_samples = recipe.count * in.images / maps.images, .seed = recipe.seed}, context);
  return [=](Index glimpse) {
    const auto middle = [](Index cell, Index extent) {
      return (static_cast<double>(cell) + 0.5) / static_cast<double>(extent);
    };
    const Index cell = cells.data<Index>()[glimpse];
    return std::array{middle(cell / maps.width, maps.height), middle(cell % maps.width, maps.width)};
  };
}

}  // namespace

Tensor generate_locations(const LocationRecipe& recipe, const Placing& placing, const Context& context) {
  const ImageGeometry& in = placing.in;
  if (recipe.count < 1) refuse("count", "got {}; it takes an integer of at least 1", recipe.count);
  if (in.images * in.image_size() == 0) refuse("input", "is empty");
  require_allocatable({DType::float32, Shape({in.images, recipe.count, placing.width()})}, "count");
  const std::array makers = {grid_points, cloud_points, saliency_points};
  const PointMaker point_of = makers[static_cast<std::size_t>(recipe.source)](recipe, in, context);
  return build_places(placing, recipe.count, [&](Index glimpse) {
    const auto [y, x] = point_of(glimpse);
    return place_centred_at(placing, {x * static_cast<double>(in.width), y * static_cast<double>(in.height)});
  });
}

}  // namespace fovea
