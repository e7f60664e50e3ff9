#pragma once

#include <optional>
#include <vector>

#include "core/render/arrangement.h"
#include "core/tensor/box.h"

namespace fovea {

/// One direction of a plane: tiles of `extent` cells with gaps between them.
struct PlaneSide {
  Index extent = 1;
  Index stride = 0;  ///< In the tensor, from one cell to the next.
  Index tiles = 1;
  Index tile_stride = 0;
  Index gap = 0;
  Index elements = extent;  ///< Of a tile. They are its cells, unless it is stretched.

  Index pitch() const { return extent + gap; }
  Index length() const { return tiles * pitch() - gap; }
  Range tile(Index i) const { return {i * pitch(), i * pitch() + extent}; }
  /// Both count within a tile, and go by the cells' centres.
  Index element_at(Index cell) const {
    return elements == extent ? cell : (2 * cell + 1) * elements / (2 * extent);
  }
  Index first_cell_of(Index element) const {
    return elements == extent ? element : ceil_div(2 * element * extent - elements, 2 * elements);
  }
  /// The tiles that reach into these positions.
  Range tiles_in(Range positions) const;
  /// What a position adds to the flat index; -1 in a gap or off the plane.
  Index offset(Index position) const;

  bool operator==(const PlaneSide&) const = default;
};

struct CellBlock {
  Range rows;
  Range columns;
};

/// A tensor laid out as a two-dimensional field of cells.
class Plane {
 public:
  Plane() = default;
  /// `aspect` is the width over the height that a wrapped grid should come near.
  Plane(Dims dims, Arrangement arrangement, double aspect = 1, const Plane* stretched_over = nullptr);

  const Dims& dims() const { return dims_; }
  const Arrangement& arrangement() const { return arrangement_; }
  bool empty() const { return empty_; }
  const PlaneSide& down() const { return down_; }
  const PlaneSide& across() const { return across_; }
  bool has_several_tiles() const { return tile_count_ > 1; }
  Index channels() const { return channels_; }
  Index channel_stride() const { return channel_stride_; }

  /// The flat index of the first cell, which the sliders decide.
  Index base() const { return base_; }
  /// Which tile of the tensor lies there, counting through the grid's axes.
  Index tile_number(Index row, Index column) const;
  /// One tile of the tensor as a plane of its own.
  Plane tile(Index number) const;
  Index tiles_in_tensor() const;
  Index tiles_shown() const { return tile_count_; }
  /// The same cells in another grid.
  Plane rearranged(Arrangement arrangement, double aspect = 1) const;
  /// How far the cells go in this row; the last row of a wrapped grid can be short.
  Index row_length(Index y) const;
  /// The flat index of a cell's first channel.
  std::optional<Index> flat_at(Index y, Index x) const;

  /// Where the elements of a box lie, as far as the sliders show them, within `visible`.
  std::vector<CellBlock> blocks_of(const Box& box, const CellBlock& visible) const;
  CellBlock all() const { return {{0, down_.length()}, {0, across_.length()}}; }

  bool operator==(const Plane&) const = default;

 private:
  void lay_out_grid(double aspect);
  std::vector<CellBlock> ordered_blocks(const Box& box, const CellBlock& visible,
                                        const CellBlock& within) const;
  Dims dims_;
  Arrangement arrangement_;
  bool empty_ = true;
  PlaneSide down_;
  PlaneSide across_;
  Index tile_count_ = 1;
  Index channels_ = 1;
  Index channel_stride_ = 0;
  Index base_ = 0;
  std::vector<int> grid_axes_;
};

}  // namespace fovea
