#include "core/render/tile_order.h"

#include <algorithm>
#include <numeric>

#include "core/render/ranges.h"

namespace fovea {

Dims sorted_tiles(const Tensor& tensor, const Plane& plane, TileSort sort, const Context& context) {
  const std::vector<Statistics> tiles = tile_statistics(tensor, plane, context);
  std::vector<Statistics> groups(plane.dims()[plane.arrangement().axis_with(AxisRole::grid)]);
  for (std::size_t i = 0; i < tiles.size(); ++i) groups[i / (tiles.size() / groups.size())].merge(tiles[i]);
  Dims order(groups.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Index position) {
    const Statistics& own = groups[position];
    if (sort == TileSort::mean) return static_cast<double>(own.mean);
    return sort == TileSort::deviation ? own.deviation() : std::max(-own.lo, own.hi);
  });
  return order;
}

}  // namespace fovea
