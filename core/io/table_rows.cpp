#include "core/io/table_rows.h"

#include <cmath>

#include <utility>
#include "core/base/memory.h"
#include "core/io/box_columns.h"
#include "core/io/box_names.h"
#include "core/io/large_integers.h"
#include "core/io/table_images.h"

namespace fovea {
namespace {

class RowReader {
 public:
  RowReader(const TableHead& head, ReadLog& log, TableNotes& notes)
      : head_(head),
        log_(log),
        notes_(notes),
        filled_(head.width),
        labels_(head.width),
        row_(head.width),
        is_plain_(head.first_column == 0 &&
                  std::string_view(",;|\t ").find(head.separator) != std::string_view::npos &&
                  std::ranges::count(head.is_label, true) == 0) {
    // Growing would copy the values again and again. No number takes less than two bytes.
    const Index bytes = head.rows.bytes_left();
    const Index rows = bytes / (std::ssize(head.first_row.whole) + 1) * 5 / 4 + 1;
    values_.reserve(std::min({rows * static_cast<Index>(head.width), bytes / 2, memory_limit() / 16}));
  }

  void take(const TableLine& line) {
    if (line.text.size() < line.whole.size() && has_cell_behind_mark(line))
      return add_row({line.whole, line.number});
    if (line.is_comment) return notes_.line(line.number, is_header(line) ? "header" : "comment");
    if (line.is_blank()) return take_blank(line);
    if (repeats_header(line)) return notes_.line(line.number, "header");
    if (line.text.size() < line.whole.size()) notes_.line(line.number, "a comment after the values");
    add_row(line);
  }

  // The quick way through a row that raises no question. False if the next may.
  bool take_numbers(TableLines& lines) {
    const bool may_be_one_column = head_.width == 2 && is_all_whole_;
    if (!is_plain_ || rows_ == 0 || !empty_rows_.empty() || may_be_one_column) return false;
    const std::optional<TableLine> line =
        lines.next_numbers(head_.separator, marked_.mark == '.' && mark_is_sure_, row_);
    if (!line) return false;
    last_line_ = line->number;
    start_row();
    std::ranges::copy(row_, values_.end() - std::ssize(row_));
    if (!std::exchange(has_full_row_, true)) filled_.assign(head_.width, true);
    return true;
  }

  Tensor finish() {
    set_aside_empty_rows();
    settle_commas();
    const std::vector<std::size_t> kept = kept_columns();
    TensorBuilder table({.dtype = DType::float64,
                         .shape = Shape({rows_, std::ssize(kept)}),
                         .table = named_columns(head_, kept, {values_, head_.width, labels_}),
                         .boxes = box_notes_of(head_, kept, {values_, head_.width, labels_})},
                        "the table");
    auto* out = table.data<double>();
    for (Index row = 0; row < rows_; ++row) {
      for (const std::size_t column : kept) *out++ = at(row, column);
    }
    for (RoundedInteger& integer : rounded_) {
      const auto width = static_cast<Index>(head_.width);
      const auto column = std::ranges::lower_bound(kept, integer.position % width) - kept.begin();
      integer.position = integer.position / width * std::ssize(kept) + column;
    }
    return with_exact_integers(table.finish(), rounded_, log_);
  }

 private:
  struct Sighting {
    std::string_view cell;
    Index line = 0;
    char mark = 0;
  };

  bool is_used(std::size_t column) const { return filled_[column] || !head_.names[column].empty(); }
  double at(Index row, std::size_t column) const { return values_[row * head_.width + column]; }
  bool is_header(const TableLine& line) const { return head_.header && head_.header->number == line.number; }

  // As joined files do. A header of numbers cannot be told from a row.
  bool repeats_header(const TableLine& line) {
    if (!head_.header || line.text != head_.header->text) return false;
    split_cells(line.text, head_.separator, cells_);
    return std::ranges::any_of(cells_,
                               [](std::string_view cell) { return cell.empty() || !cell_number(cell); });
  }

  // Whether what looks like a comment is a spreadsheet's error, or a name in the index, in a row of values.
  bool has_cell_behind_mark(const TableLine& line) {
    split_cells(line.whole, head_.separator, cells_);
    while (cells_.size() > head_.width && cells_.back().empty()) cells_.pop_back();
    if (cells_.size() != head_.width || is_header(line)) return false;
    const auto holds_label = [this](std::size_t column) {
      return column < head_.first_column || head_.is_label[column];
    };
    std::optional<std::string_view> marked;
    for (std::size_t column = head_.width; column-- > 0;) {
      if (is_spreadsheet_error(cells_[column])) marked = cells_[column];
      if (!holds_label(column) && !is_spreadsheet_error(cells_[column]) && !cell_number(cells_[column]))
        return false;
    }
    if (line.is_comment && holds_label(0) && !cells_.back().empty()) marked = cells_[0];
    return marked && log_.settle("comment_marks", {"cell", "comment"},
                                 fmt::format("line {}: {} could be a cell or the start of a comment",
                                             line.number, excerpt(*marked))) == "cell";
  }

  // Whether such a line is a row is known only once another row follows it.
  void take_blank(const TableLine& line) {
    // pandas quotes an empty cell that would leave its line blank.
    const bool is_quoted_cell = head_.width == 1 && line.text == R"("")";
    if (is_quoted_cell && rows_ > 0) return add_row(line);
    const bool has_cells = head_.width == 1 ? rows_ > 0 || is_quoted_cell
                                            : head_.separator != ' ' &&
                                                  line.text.find(head_.separator) != std::string_view::npos;
    if (has_cells && !line.text.starts_with("```") && (rows_ > 0 || head_.header || is_quoted_cell)) {
      empty_rows_.push_back(line);
    } else if (!trim(line.text).empty()) {
      set_aside_empty_rows();
      notes_.line(line.number, "empty cells");
    }
  }

  void set_aside_empty_rows() {
    for (const TableLine& line : empty_rows_) {
      if (!trim(line.text).empty() || line.number < last_line_) notes_.line(line.number, "empty cells");
    }
    empty_rows_.clear();
  }

  void settle_empty_rows() {
    const std::string question = fmt::format(
        "line {}: its cells are empty, and could be a gap or missing values", empty_rows_[0].number);
    if (log_.settle("empty_rows", {"nan", "skip"}, question) == "skip") return set_aside_empty_rows();
    for (; !empty_rows_.empty(); empty_rows_.pop_back()) start_row();
  }

  void start_row() {
    require_memory(static_cast<double>((values_.size() + head_.width) * sizeof(double)), "its size",
                   "the table");
    values_.resize(values_.size() + head_.width, NAN);
    ++rows_;
  }

  void add_row(const TableLine& line) {
    last_line_ = line.number;
    if (!empty_rows_.empty()) settle_empty_rows();
    split_cells(line.text, head_.separator, cells_);
    const std::size_t count = cells_.size();
    while (cells_.size() > head_.width && cells_.back().empty()) cells_.pop_back();
    // Rows may differ only in the separators at their ends.
    while (cells_.size() < head_.width && !is_used(cells_.size())) cells_.emplace_back();
    if (cells_.size() != head_.width)
      fail("line {} has {} values, and line {} has {}", line.number, count, head_.first_row.number,
           head_.width);
    if (head_.width == 2) {
      has_padded_second_ |= cells_[1].size() > 1 && cells_[1][0] == '0';
      is_all_whole_ &= is_written_whole(cells_[0]) && is_written_whole(cells_[1]);
    }
    start_row();
    for (std::size_t column = head_.first_column; column < head_.width; ++column) {
      const std::string_view cell = cells_[column];
      const std::size_t position = values_.size() - head_.width + column;
      values_[position] =
          head_.is_label[column] ? labels_[column].number_of(cell) : value_of(cell, line.number, position);
      if (!cell.empty()) filled_[column] = true;
    }
  }

  double value_of(std::string_view cell, Index line, std::size_t position) {
    std::optional<CellNumber> number = cell_number(cell);
    if (!number) return missing_value(cell, line);
    if (number->decimal_mark == ',' && number->may_be_thousands && log_.follows("comma", "thousands"))
      number = cell_number(replace_all(std::string(cell), ",", ""));
    if (number.value().decimal_mark != 0) {
      note_mark(*number, cell, line);
    } else if (std::optional<std::string> digits = digits_if_rounded(number->value, cell)) {
      rounded_.push_back({static_cast<Index>(position), line, std::move(*digits)});
    }
    return number->value;
  }

  double missing_value(std::string_view cell, Index line) {
    if (head_.missing_words.contains(cell) || log_.follows("text_cells", "nan")) return NAN;
    const std::string fault = fmt::format("line {}: {} is not a number", line, excerpt(cell));
    is_spreadsheet_error(cell) ? log_.settle("comment_marks", {"cell"}, fault)
                               : log_.settle("text_cells", {"nan"}, fault);
    return NAN;
  }

  void note_mark(const CellNumber& number, std::string_view cell, Index line) {
    if (marked_.mark == 0) marked_ = {cell, line, number.decimal_mark};
    if (number.decimal_mark != marked_.mark) {
      const std::string fault = fmt::format("line {}: {} and {} on line {} have different decimal marks",
                                            line, excerpt(cell), excerpt(marked_.cell), marked_.line);
      if (number.decimal_mark == ',' ? number.may_be_thousands : !mark_is_sure_)
        throw Doubt(fault, "comma", {"thousands"});
      fail("{}; save the table without thousands separators", fault);
    }
    mark_is_sure_ |= !number.may_be_thousands;
  }

  void settle_commas() {
    if (marked_.mark == ',' && !mark_is_sure_ && head_.separator != ';')
      log_.settle("comma", {"decimal", "thousands"},
                  fmt::format("line {}: the comma in {} could mark decimals or thousands", marked_.line,
                              excerpt(marked_.cell)));
    if (!head_.header && may_be_one_decimal_column()) settle_decimal_comma(head_.first_row, log_);
  }

  // As 0,05 is, and as is a column that never leaves 0 before its comma.
  bool may_be_one_decimal_column() const {
    if (head_.separator != ',' || head_.width != 2 || !is_all_whole_ ||
        head_.first_row.text.find(' ') != std::string_view::npos)
      return false;
    bool fractions = rows_ > 2;
    for (Index row = 0; fractions && row < rows_; ++row) fractions = at(row, 0) == 0 && at(row, 1) > 0;
    return fractions || has_padded_second_;
  }

  std::vector<std::size_t> kept_columns() {
    std::size_t stop = head_.width;
    while (stop > head_.first_column && !is_used(stop - 1)) --stop;
    std::vector<std::size_t> kept;
    bool has_started = false;
    for (std::size_t column = 0; column < head_.width; ++column) {
      const auto number = static_cast<Index>(column + 1);
      if (column < head_.first_column || head_.is_label[column]) {
        const bool labels_boxes =
            head_.locations && !head_.locations->box.empty() && is_label_name(head_.names[column]);
        notes_.column(number,
                      column < head_.first_column ? "index" : (labels_boxes ? "the boxes' labels" : "text"));
      } else if (is_used(column) || (has_started && column < stop && keeps_empty_column(number))) {
        kept.push_back(column);
      } else {
        notes_.column(number, "empty cells");
      }
      has_started |= !kept.empty();
    }
    return kept;
  }

  bool keeps_empty_column(Index number) {
    return log_.settle(
               "empty_columns", {"nan", "skip"},
               fmt::format("line {}: column {} is empty throughout, and could be a gap or missing values",
                           head_.first_row.number, number)) == "nan";
  }

  const TableHead& head_;
  ReadLog& log_;
  TableNotes& notes_;
  Cells cells_;
  std::vector<bool> filled_;
  std::vector<Labels> labels_;
  std::vector<double> row_;
  bool is_plain_;  ///< Whether every column is to hold numbers, of which the separator can be no part.
  bool has_full_row_ = false;
  std::vector<double> values_;  ///< Of every column.
  std::vector<RoundedInteger> rounded_;
  std::vector<TableLine> empty_rows_;  ///< Since the last row.
  Index rows_ = 0;
  Index last_line_ = 0;
  bool is_all_whole_ = true;
  bool has_padded_second_ = false;
  Sighting marked_;
  bool mark_is_sure_ = false;
};

}  // namespace

Tensor read_table_rows(const TableHead& head, ReadLog& log, TableNotes& notes, const Context& context) {
  RowReader reader(head, log, notes);
  TableLines lines = head.rows;
  while (lines.bytes_left() > 0) {
    const Index left = lines.bytes_left();
    if (!reader.take_numbers(lines)) reader.take(lines.next().value());
    if (left >> 16 == lines.bytes_left() >> 16) continue;
    context.check();
    context.report(1 - static_cast<double>(lines.bytes_left()) / static_cast<double>(head.rows.bytes_left()));
  }
  return reader.finish();
}

}  // namespace fovea
