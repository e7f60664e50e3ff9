#pragma once

#include <map>
#include <optional>

#include "core/base/text.h"
#include "core/io/table_cells.h"

namespace fovea {

/// Which columns of a table hold locations, and which say whose they are.
struct LocationColumns {
  std::size_t y = 0;
  std::size_t x = 0;
  std::optional<std::size_t> image;
  std::optional<std::size_t> step;
  std::map<std::string, std::size_t> box;  ///< By the names of `BoxNotes::columns`, if the table holds boxes.
  bool has_pair = true;                    ///< Otherwise `y` and `x` are only two of a box's numbers.
};

/// Goes by the columns' names, in lower case, and by the first row. Nothing unless one pair or a box is
/// plainly meant.
std::optional<LocationColumns> location_columns(const Lines& names, const Cells& row);

}  // namespace fovea
