#include "core/render/plane.h"

#include <cmath>
#include <tuple>

namespace fovea {
namespace {

constexpr std::size_t kMostBlocks = 4096;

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
  } else if (arrangement_.widens_hairline && grid_axes_.empty() && channels_ == 1) {
    constexpr Index kThinnest = 6;
    PlaneSide& shorter = down_.extent < across_.extent ? down_ : across_;
    const Index longer = std::max(down_.extent, across_.extent);
    if (shorter.extent > 1 && longer > 2 * kThinnest * shorter.extent && longer > 128)
      shorter.extent *= longer / shorter.extent / (kThinnest / 2);
  }
  if (!grid_axes_.empty()) lay_out_grid(aspect);
}

void Plane::lay_out_grid(double aspect) {
  const Dims strides = strides_of(dims_);
  if (const Index side = std::max(down_.extent, across_.extent); side > 1) {
    // The taller gap leaves room for a caption under each tile.
    across_.gap = std::max<Index>(1, side / 12);
    down_.gap = std::max<Index>(1, static_cast<Index>(static_cast<double>(side) * arrangement_.caption_room));
  }
  if (const auto& gaps = arrangement_.gaps; gaps && across_.gap > 0)
    std::tie(down_.gap, across_.gap) = std::tie((*gaps)[0], (*gaps)[1]);
  const int last = grid_axes_.back();
  const bool wrapped = grid_axes_.size() == 1;
  tile_count_ = (arrangement_.tile_order ? std::ssize(*arrangement_.tile_order) : dims_[grid_axes_[0]]) *
                (wrapped ? 1 : dims_[last]);
  across_.tiles = wrapped ? best_columns(tile_count_, down_, across_, aspect) : dims_[last];
  if (wrapped && arrangement_.sheet_columns > 0)
    across_.tiles = std::min(tile_count_, arrangement_.sheet_columns);
  across_.tile_stride = strides[last];
  down_.tiles = ceil_div(tile_count_, across_.tiles);
  down_.tile_stride = wrapped ? across_.tiles * strides[last] : strides[grid_axes_[0]];
}

Index Plane::tile_number(Index row, Index column) const {
  const Dims* order = grid_axes_.empty() ? nullptr : arrangement_.tile_order.get();
  if (!order) return row * across_.tiles + column;
  return grid_axes_.size() == 1 ? (*order)[row * across_.tiles + column]
                                : (*order)[row] * across_.tiles + column;
}

Index Plane::tiles_in_tensor() const {
  Index count = 1;
  for (const int axis : grid_axes_) count *= dims_[axis];
  return count;
}

Plane Plane::tile(Index number) const {
  Arrangement alone{arrangement_.roles, arrangement_.position};
  for (std::size_t i = grid_axes_.size(); i-- > 0; number /= dims_[grid_axes_[i]]) {
    alone.roles[grid_axes_[i]] = AxisRole::slider;
    alone.position[grid_axes_[i]] = number % dims_[grid_axes_[i]];
  }
  return rearranged(std::move(alone));
}

Plane Plane::rearranged(Arrangement arrangement, double aspect) const {
  return {dims_, std::move(arrangement), aspect, this};
}

Index Plane::row_length(Index y) const {
  return std::min(across_.tiles, tile_count_ - y / down_.pitch() * across_.tiles) * across_.pitch() -
         across_.gap;
}

std::optional<Index> Plane::flat_at(Index y, Index x) const {
  if (empty_ || down_.offset(y) < 0 || across_.offset(x) < 0 || x >= row_length(y)) return std::nullopt;
  if (!arrangement_.tile_order) return base_ + down_.offset(y) + across_.offset(x);
  return tile(tile_number(y / down_.pitch(), x / across_.pitch()))
      .flat_at(y % down_.pitch(), x % across_.pitch());
}

std::vector<CellBlock> Plane::ordered_blocks(const Box& box, const CellBlock& visible,
                                             const CellBlock& within) const {
  std::vector<CellBlock> blocks;
  const Range rows = down_.tiles_in(visible.rows);
  const Range columns = across_.tiles_in(visible.columns);
  for (Index i = rows.start; i < rows.stop && blocks.size() < kMostBlocks; ++i) {
    for (Index j = columns.start; j < columns.stop && i * across_.tiles + j < tile_count_; ++j) {
      bool is_in_box = true;
      for (Index k = std::ssize(grid_axes_), number = tile_number(i, j); k-- > 0;
           number /= dims_[grid_axes_[k]])
        is_in_box &=
            Range{box.start[grid_axes_[k]], box.stop[grid_axes_[k]]}.contains(number % dims_[grid_axes_[k]]);
      if (is_in_box)
        blocks.push_back(
            {{down_.tile(i).start + within.rows.start, down_.tile(i).start + within.rows.stop},
             {across_.tile(j).start + within.columns.start, across_.tile(j).start + within.columns.stop}});
    }
  }
  return blocks;
}

std::vector<CellBlock> Plane::blocks_of(const Box& box, const CellBlock& visible) const {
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
  if (arrangement_.tile_order) return ordered_blocks(box, visible, {rows, columns});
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
