#include "core/render/plane.h"

#include <cmath>

namespace fovea {
namespace {

// The number of tile columns that shows the tiles largest in a view of this aspect.
Index best_columns(Index count, const PlaneSide& down, const PlaneSide& across, double aspect) {
  const auto width = static_cast<double>(across.pitch());
  const auto height = static_cast<double>(down.pitch());
  const double ideal = std::sqrt(static_cast<double>(count) * aspect * height / width);
  // Rows of ten or a hundred make a wrapped vector's indices easy to read off.
  if (width == 1 && height == 1)
    return std::min(count, static_cast<Index>(std::pow(10.0, std::max(1.0, std::round(std::log10(ideal))))));
  const auto span = [&](Index columns) {
    return std::max(static_cast<double>(columns) * width / aspect,
                    static_cast<double>(ceil_div(count, columns)) * height);
  };
  const Index fewer = std::clamp<Index>(static_cast<Index>(ideal), 1, count);
  const Index more = std::min(count, fewer + 1);
  return ceil_div(count, ceil_div(count, span(fewer) < span(more) ? fewer : more));
}

Range overlap(Range a, Range b) { return {std::max(a.start, b.start), std::min(a.stop, b.stop)}; }

}  // namespace

Range PlaneSide::tiles_in(Range positions) const {
  const Range inside = positions.cut_to(length());
  return inside.size() == 0 ? Range{}
                            : Range{(inside.start + gap) / pitch(), (inside.stop - 1) / pitch() + 1};
}

Index PlaneSide::offset(Index position) const {
  if (position < 0 || position >= length() || position % pitch() >= extent) return -1;
  return position / pitch() * tile_stride + element_at(position % pitch()) * stride;
}

Plane::Plane(Dims dims, Arrangement arrangement, double aspect, const Plane* stretched_over)
    : dims_(std::move(dims)), arrangement_(std::move(arrangement)), empty_(element_count(dims_) == 0) {
  if (empty_) return;
  const Dims strides = strides_of(dims_);
  for (int axis = 0; axis < std::ssize(dims_); ++axis) {
    switch (arrangement_.roles[axis]) {
      case AxisRole::rows: down_ = {dims_[axis], strides[axis]}; break;
      case AxisRole::columns: across_ = {dims_[axis], strides[axis]}; break;
      case AxisRole::slider: base_ += arrangement_.position[axis] * strides[axis]; break;
      case AxisRole::grid: grid_axes_.push_back(axis); break;
      case AxisRole::channels: channels_ = dims_[axis]; channel_stride_ = strides[axis];
    }
  }
  if (stretched_over) {
    down_.extent = stretched_over->down_.extent;
    across_.extent = stretched_over->across_.extent;
  }
  if (grid_axes_.empty()) return;
  if (const Index side = std::max(down_.extent, across_.extent); side > 1) {
    // The taller gap leaves room for a caption under each tile.
    across_.gap = std::max<Index>(1, side / 12);
    down_.gap = std::max<Index>(1, static_cast<Index>(static_cast<double>(side) * arrangement_.caption_room));
  }
  const int last = grid_axes_.back();
  const bool wrapped = grid_axes_.size() == 1;
  tile_count_ = wrapped ? dims_[last] : dims_[last] * dims_[grid_axes_[0]];
  across_.tiles = wrapped ? best_columns(tile_count_, down_, across_, aspect) : dims_[last];
  if (wrapped && arrangement_.sheet_columns > 0)
    across_.tiles = std::min(tile_count_, arrangement_.sheet_columns);
  across_.tile_stride = strides[last];
  down_.tiles = ceil_div(tile_count_, across_.tiles);
  down_.tile_stride = wrapped ? across_.tiles * strides[last] : strides[grid_axes_[0]];
}

Index Plane::row_length(Index y) const {
  return std::min(across_.tiles, tile_count_ - y / down_.pitch() * across_.tiles) * across_.pitch() -
         across_.gap;
}

std::optional<Index> Plane::flat_at(Index y, Index x) const {
  if (empty_ || down_.offset(y) < 0 || across_.offset(x) < 0 || x >= row_length(y)) return std::nullopt;
  return base_ + down_.offset(y) + across_.offset(x);
}

std::vector<CellBlock> Plane::blocks_of(const Box& box, const CellBlock& visible) const {
  constexpr std::size_t kMostBlocks = 4096;
  if (empty_ || box.start.size() != dims_.size()) return {};
  const auto along = [&](int axis) {
    return axis < 0 ? Range{0, 1} : Range{box.start[axis], box.stop[axis]};
  };
  for (int axis = 0; axis < std::ssize(dims_); ++axis) {
    if (arrangement_.roles[axis] == AxisRole::slider && !along(axis).contains(arrangement_.position[axis]))
      return {};
  }
  const auto cells_along = [&](const PlaneSide& side, AxisRole role) {
    const Range elements = along(arrangement_.axis_with(role));
    return Range{side.first_cell_of(elements.start), side.first_cell_of(elements.stop)};
  };
  const Range rows = cells_along(down_, AxisRole::rows);
  const Range columns = cells_along(across_, AxisRole::columns);
  const Range tiles = along(grid_axes_.empty() ? -1 : grid_axes_.back());
  const bool wrapped = grid_axes_.size() < 2;
  const Range tile_rows =
      overlap(down_.tiles_in(visible.rows),
              wrapped ? Range{tiles.start / across_.tiles, ceil_div(tiles.stop, across_.tiles)}
                      : along(grid_axes_[0]));
  std::vector<CellBlock> blocks;
  for (Index i = tile_rows.start; i < tile_rows.stop && blocks.size() < kMostBlocks; ++i) {
    const Index before = wrapped ? i * across_.tiles : 0;
    const Range in_row =
        overlap(across_.tiles_in(visible.columns), {tiles.start - before, tiles.stop - before});
    // Tiles of one cell touch, and are outlined together.
    const Index together = across_.gap == 0 ? in_row.size() : 1;
    for (Index j = in_row.start; j < in_row.stop && blocks.size() < kMostBlocks; j += together) {
      blocks.push_back(
          {{down_.tile(i).start + rows.start, down_.tile(i).start + rows.stop},
           {across_.tile(j).start + columns.start, across_.tile(j + together - 1).start + columns.stop}});
    }
  }
  return blocks;
}

}  // namespace fovea
