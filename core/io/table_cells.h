#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include <span>
#include "core/base/basics.h"

// The lines, cells and numbers of a text table.
namespace fovea {

using Cells = std::vector<std::string_view>;

struct TableLine {
  std::string_view text;  ///< Less any comment mark, and any comment after the cells.
  Index number = 0;
  bool is_comment = false;
  std::string_view whole;

  /// Whether it holds nothing but separators, or a Markdown fence.
  bool is_blank() const;
};

class TableLines {
 public:
  explicit TableLines(std::string_view text) : rest_(text) {}
  std::optional<TableLine> next();
  /// Passes over comments and blank lines.
  std::optional<TableLine> next_row();
  /// Takes the next line if it is nothing but so many plain numbers that float64 could count to, which most
  /// are. Otherwise it gives nothing, and leaves any values in `numbers`.
  std::optional<TableLine> next_numbers(char separator, bool allows_points, std::span<double> numbers);
  Index bytes_left() const { return std::ssize(rest_); }

 private:
  std::string_view rest_;
  Index number_ = 0;
};

/// Trimmed and unquoted. A space as the separator stands for any run of spaces and tabs.
void split_cells(std::string_view line, char separator, Cells& cells);

/// `#NV`, `#DIV/0!` or `#####`: what a spreadsheet shows in place of a value, in any language.
bool is_spreadsheet_error(std::string_view cell);

/// Whether it is nothing but digits, after any minus sign.
bool is_written_whole(std::string_view cell);

struct CellNumber {
  double value = 0;
  char decimal_mark = 0;          ///< 0 where there is none.
  bool may_be_thousands = false;  ///< As the mark in 1,234 may.
};

/// Takes either decimal mark. An empty cell and the usual words for a missing value are NaN.
std::optional<CellNumber> cell_number(std::string_view cell);

}  // namespace fovea
