#pragma once

#include <set>

#include "core/io/location_columns.h"
#include "core/io/reading.h"
#include "core/io/table_cells.h"
#include "core/io/table_notes.h"

namespace fovea {

/// What the lines up to a table's first row of numbers say of it.
struct TableHead {
  char separator = ',';
  std::size_t width = 0;         ///< The cells in the first row.
  Lines names;                   ///< In lower case, one a cell; all empty without a header.
  std::size_t first_column = 0;  ///< Those before it are an unnamed index.
  /// Columns of text, such as file names, which a table of locations may have beside its `x` and `y`.
  std::vector<bool> is_label;
  std::set<std::string_view> missing_words;  ///< Text in the first row that was said to stand for NaN.
  std::optional<LocationColumns> locations;
  std::optional<TableLine> header;
  TableLine first_row;
  TableLines rows;  ///< From below the last title or header on.
};

/// Throws Doubt unless it was said what the comma in a row such as `0,5` is.
void settle_decimal_comma(const TableLine& line, ReadLog& log);

/// Refuses text with no row of numbers. Throws Doubt for a line that could be a header or a row.
TableHead read_table_head(std::string_view text, ReadLog& log, TableNotes& notes);

}  // namespace fovea
