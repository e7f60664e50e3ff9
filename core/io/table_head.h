#pragma once

#include <string>

#include "core/base/text.h"
#include "core/io/location_columns.h"

namespace fovea {

/// What the lines up to a table's first row of numbers say of it.
struct TableHead {
  char separator = ',';
  std::size_t width = 0;         ///< The cells in the first row.
  Lines names;                   ///< In lower case, one a cell; all empty without a header.
  std::size_t first_column = 0;  ///< Those before it are an unnamed index.
  /// Columns of text, such as file names, which a table of locations may have beside its `x` and `y`.
  std::vector<bool> is_label;
  std::optional<LocationColumns> locations;
  std::string_view header;
  TableLines rows;  ///< From the first row on.
};

/// Refuses text with no row of numbers, and a line that could be a header or a row.
TableHead read_table_head(std::string_view text);

}  // namespace fovea
