#include "core/render/arrangement.h"

#include "core/tensor/layout.h"

namespace fovea {
namespace {

constexpr Index kMostTiles = 64;
constexpr Index kLongestUnwrappedRow = 24;

}  // namespace

int Arrangement::axis_with(AxisRole role) const {
  const auto found = std::ranges::find(roles, role);
  return found == roles.end() ? -1 : static_cast<int>(found - roles.begin());
}

Range measured_positions(const Dims& dims, const Arrangement& arrangement) {
  Range positions{0, element_count(dims)};
  const bool large = positions.size() > kMostShownAtOnce;
  for (std::size_t axis = 0; large && axis < dims.size() && arrangement.roles[axis] == AxisRole::slider;
       ++axis) {
    const Index slice = positions.size() / dims[axis];
    positions = {positions.start + arrangement.position[axis] * slice,
                 positions.start + (arrangement.position[axis] + 1) * slice};
  }
  return positions;
}

bool can_take_role(const Dims& dims, int axis, AxisRole role) {
  return role != AxisRole::channels || (dims[axis] >= 1 && dims[axis] <= 4);
}

void Arrangement::assign(const Dims& dims, int axis, AxisRole role) {
  const AxisRole old = roles[axis];
  const bool full =
      role != AxisRole::slider && std::ranges::count(roles, role) >= (role == AxisRole::grid ? 2 : 1);
  if (old != role && full) {
    const int holder = axis_with(role);
    roles[holder] = can_take_role(dims, holder, old) ? old : AxisRole::slider;
  }
  roles[axis] = role;
  position[axis] = 0;
}

Arrangement image_arrangement(const Spec& spec, std::string_view layout) {
  const int rank = spec.shape.rank();
  const int leading = rank - static_cast<int>(layout.size());
  Arrangement arrangement{std::vector(rank, AxisRole::slider), Dims(rank, 0)};
  Index tiles = 1;
  for (int axis = leading; axis < rank; ++axis) {
    const char letter = layout[axis - leading];
    const Index extent = spec.shape[axis];
    AxisRole& role = arrangement.roles[axis];
    if (letter != 'c') {
      role = letter == 'h' ? AxisRole::rows : AxisRole::columns;
    } else if (are_colours(spec, extent)) {
      role = AxisRole::channels;
    } else if (extent <= 4 * kMostTiles) {
      role = AxisRole::grid;
      tiles = extent;
    }
  }
  // The innermost leading axis tiles too, unless the channels already do.
  for (int axis = leading - 1; axis >= 0 && tiles == 1; --axis) {
    tiles = spec.shape[axis];
    const Dims shown(spec.shape.dims().begin() + axis, spec.shape.dims().end());
    if (tiles > 1 && tiles <= kMostTiles && element_count(shown) <= kMostShownAtOnce)
      arrangement.roles[axis] = AxisRole::grid;
  }
  return arrangement;
}

Arrangement guess_arrangement(const Spec& spec) {
  const int rank = spec.shape.rank();
  if (rank == 0) return {};
  if (rank == 1) return {{spec.shape[0] > kLongestUnwrappedRow ? AxisRole::grid : AxisRole::columns}, {0}};
  const Dims& dims = spec.shape.dims();
  // A plane this thin would be a hairline, so its long axis wraps.
  if (rank == 2 && dims[0] <= 16 && dims[1] > 64 * dims[0])
    return {{AxisRole::slider, AxisRole::grid}, {0, 0}};
  if (rank == 2 && dims[1] <= 16 && dims[0] > 64 * dims[1])
    return {{AxisRole::grid, AxisRole::slider}, {0, 0}};
  const Spec innermost{spec.dtype, Shape({dims.end() - std::min(rank, 4), dims.end()}), spec.axes};
  const Layout layout = guess_layout(innermost).value_or(Layout::hw);
  return image_arrangement(spec, is_channels_first(layout)
                                     ? "chw"
                                     : (layout == Layout::nhwc || layout == Layout::hwc ? "hwc" : "hw"));
}

}  // namespace fovea
