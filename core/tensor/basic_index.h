#pragma once

#include <optional>

#include "core/tensor/shape.h"

// NumPy's basic indexing: integers, slices, `...` and `None`.
namespace fovea {

struct IndexEntry {
  enum class Kind { range, integer, ellipsis, new_axis };
  Kind kind = Kind::range;
  std::optional<Index> start;  ///< Or the integer.
  std::optional<Index> stop;
  Index step = 1;
};

/// Reads ":,16:240,...,::-1", with or without brackets. Errors name `index`.
std::vector<IndexEntry> parse_basic_index(std::string_view text);
std::string basic_index_text(const std::vector<IndexEntry>& entries);

/// One entry for each axis of the shape, and the new axes between them. Refuses too many.
std::vector<IndexEntry> spelled_out(std::vector<IndexEntry> entries, const Shape& shape);

/// The positions that a range or an integer picks.
struct Picked {
  Index first = 0;
  Index count = 0;
  Index step = 1;
};

/// A range is cut to the axis, and an integer outside it is refused.
Picked picked_by(const IndexEntry& entry, Index extent, int axis);

}  // namespace fovea
