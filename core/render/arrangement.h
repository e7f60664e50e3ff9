#pragma once

#include <array>
#include <memory>
#include <vector>

#include "core/tensor/tensor.h"

namespace fovea {

enum class AxisRole { rows, columns, channels, slider, grid };

/// How a tensor's axes are laid out in a picture. At most one axis is the rows, the columns and the channels
/// (of up to four), and at most two are the grid.
struct Arrangement {
  std::vector<AxisRole> roles;
  Dims position;  ///< Where each slider stands; 0 for the other axes.
  /// Makes a grid of one axis a contact sheet this many tiles wide; with 0 it wraps to fit the view.
  Index sheet_columns = 0;
  double caption_room = 0.2;  ///< Under each tile of a grid, as a share of its longer side.

  /// In place of the gaps that follow from a tile's size: the cells below and beside each.
  std::optional<std::array<Index, 2>> gaps;
  /// If set, the positions of the first grid axis that show, in turn.
  std::shared_ptr<const Dims> tile_order;
  bool widens_hairline = false;  ///< Whether a very thin plane gives each element several cells across it.

  int axis_with(AxisRole role) const;

  /// Gives the axis a role. An axis that had to give it up takes this one's old role where it can.
  void assign(const Dims& dims, int axis, AxisRole role);

  bool operator==(const Arrangement&) const = default;
};

/// Larger tensors are guessed and measured a slice at a time, so that showing one reads only that slice.
inline constexpr Index kMostShownAtOnce = Index{1} << 25;

/// The flat positions whose values set a picture's automatic range: all of them, or for a larger tensor those
/// that the leading sliders pick.
Range measured_positions(const Dims& dims, const Arrangement& arrangement);

bool can_take_role(const Dims& dims, int axis, AxisRole role);

Arrangement guess_arrangement(const Spec& spec);

/// For a tensor whose last axes are known to be those of `layout`: "hw", "hwc" or "chw".
Arrangement image_arrangement(const Spec& spec, std::string_view layout);

}  // namespace fovea
