#include "core/io/table_head.h"

#include <utility>

#include "core/base/error.h"

namespace fovea {
namespace {

constexpr std::size_t kMostLinesAboveTable = 1000;

Cells cells_of(std::string_view line, char separator) {
  Cells cells;
  split_cells(line, separator, cells);
  return cells;
}

bool is_number_cell(std::string_view cell) { return cell_number(cell).has_value(); }
bool is_filled(std::string_view cell) { return !cell.empty(); }
bool is_unnamed(std::string_view name) { return name.empty() || lower_case(name).starts_with("unnamed: "); }

Lines in_lower_case(const Cells& cells) {
  Lines lowered;
  for (const std::string_view cell : cells) lowered.push_back(lower_case(cell));
  return lowered;
}

// The separators that the line could have, likeliest first.
std::string separators_in(std::string_view line) {
  std::string separators;
  for (const char separator : {';', '|', '\t', ','}) {
    if (cells_of(separator == '\t' && line.find(',') != std::string_view::npos ? trim(line) : line, separator)
            .size() > 1)
      separators += separator;
  }
  return separators + ' ';
}

// As pandas names columns by default.
bool counts_from_zero(const Cells& cells, std::size_t first) {
  for (std::size_t i = first; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i - first)) return false;
  }
  return cells.size() > first;
}

// The names that a line would give to rows of `width` cells. A header that is one short lacks the index.
std::optional<Cells> names_in(const TableLine& line, char separator, const Cells& row) {
  Cells names = cells_of(line.text, separator);
  // numpy.savetxt takes any text as its header.
  if (line.is_comment && names.size() != row.size()) names = cells_of(line.text, separators_in(line.text)[0]);
  while (names.size() > row.size() && names.back().empty()) names.pop_back();
  if (names.size() + 1 == row.size() && row.back().empty()) names.emplace_back();
  // R quotes its names, and pandas indents them.
  const bool lacks_index = !line.is_comment && names.size() + 1 == row.size();
  const bool is_set_off = line.text.starts_with('"') || (separator == ' ' && line.text.starts_with(' '));
  const bool counts = row[0] == "0" || row[0] == "1";
  if (lacks_index && (names.size() == 1 ? separator == ' ' && is_set_off && counts
                                        : is_set_off || (separator != ' ' && counts)))
    names.insert(names.begin(), "");
  return names.size() == row.size() ? std::optional(names) : std::nullopt;
}

// How many leading columns have no name, in a header that names the rest.
std::size_t index_columns(const Cells& names, const Cells& row) {
  const auto first = static_cast<std::size_t>(std::ranges::find_if_not(names, is_unnamed) - names.begin());
  for (std::size_t i = first; i < names.size(); ++i) {
    if (names[i].empty() && !row[i].empty()) return 0;
  }
  return first % names.size();
}

// Not "7", and not what a slip or a gap leaves in a row: "1.5x", "?", "#DIV/0!".
bool is_name(std::string_view cell) {
  const auto is_letter = [](unsigned char c) {
    return c >= 0x80 || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  };
  const std::size_t word = cell.find_first_not_of("0123456789.,+-");
  const bool starts_as_decimal = cell.substr(0, word).find_first_of(".,") != std::string_view::npos;
  return cell.empty() || cell == "%" ||
         (std::ranges::any_of(cell, is_letter) && !starts_as_decimal && !cell.ends_with('!'));
}

Cells next_cells(TableLines lines, char separator) {
  const std::optional<TableLine> line = lines.next_row();
  return line ? cells_of(line->text, separator) : Cells();
}

// A header may be of numbers: those that pandas gives to columns, or years above measurements.
bool may_be_header(Cells row, TableLines below, char separator) {
  while (row.back().empty()) row.pop_back();
  if (!std::ranges::all_of(row, is_written_whole)) return false;
  if (counts_from_zero(row, 0)) return below.next_row().has_value();
  bool has_decimals = false;
  Cells cells;
  while (const std::optional<TableLine> line = below.next_row()) {
    split_cells(line->text, separator, cells);
    if (std::ranges::any_of(cells, is_written_whole)) return false;
    has_decimals = has_decimals || line->text.find_first_of("0123456789") != std::string_view::npos;
  }
  return has_decimals;
}

class HeadReader {
 public:
  HeadReader(std::string_view text, ReadLog& log) : text_(text), log_(log) {}

  TableHead read() {
    std::optional<TableHead> head = search();
    // The first search stops once it learns that a line with text in it is a row.
    if (!head) head = search();
    settle_label_columns(head.value());
    return *head;
  }

 private:
  /// A line with text in it that is to be read as the first row.
  struct KnownRow {
    Index line = 0;
    char separator = ',';
    bool has_labels = false;
  };

  std::optional<TableHead> search() {
    above_.clear();
    text_lines_ = 0;
    TableLines lines(text_);
    TableLines below_text = lines;
    while (const std::optional<TableLine> line = lines.next()) {
      if (line->is_blank()) continue;
      if (line->text.size() == 5 && lower_case(line->text).starts_with("sep=")) {
        stated_separator_ = line->text.substr(4);
        below_text = lines;
        continue;
      }
      if (std::optional<TableHead> head = line->is_comment ? std::nullopt : head_ending_at(*line, lines)) {
        head->rows = below_text;
        return !known_row_ && finds_earlier_row(*head) ? std::nullopt : head;
      }
      if (!line->is_comment) below_text = lines;
      if (!line->is_comment && ++text_lines_ > kMostLinesAboveTable) break;
      if (!above_.empty() && above_.back().is_comment && line->is_comment) above_.pop_back();
      above_.push_back(*line);
    }
    find_row_among_text();
    return std::nullopt;
  }

  std::string separators_for(const TableLine& line) {
    if (known_row_ && known_row_->line == line.number) return {known_row_->separator};
    if (!stated_separator_.empty()) return stated_separator_;
    std::string separators = separators_in(line.text);
    if (separators.starts_with(',') && log_.follows("comma", "decimal")) separators.erase(0, 1);
    return separators;
  }

  bool is_value(std::string_view cell) {
    return is_number_cell(cell) || (is_spreadsheet_error(cell) && log_.follows("comment_marks", "cell"));
  }

  std::optional<std::string_view> first_word(const Cells& cells) {
    const auto word =
        std::ranges::find_if_not(cells, [this](std::string_view cell) { return is_value(cell); });
    return word == cells.end() ? std::nullopt : std::optional(*word);
  }

  // For a table with text in every row. Under the first line, which may be a header, one that has figures is
  // the likeliest to be a row.
  void find_row_among_text() {
    for (const TableLine& line : above_) {
      const bool has_figures =
          !line.is_comment && line.text.find_first_of("0123456789") != std::string_view::npos;
      if (!has_figures || (&line == above_.data() && above_.size() > 1)) continue;
      const char separator = separators_for(line)[0];
      const Cells cells = cells_of(line.text, separator);
      const std::optional<std::string_view> word = first_word(cells);
      if (!word) continue;
      const std::string fault = fmt::format("line {}: {} is not a number", line.number, excerpt(*word));
      if (known_row_ ||
          std::ranges::none_of(cells, [](auto cell) { return is_filled(cell) && is_number_cell(cell); }))
        fail("{}", fault);
      known_row_ = {line.number, separator, log_.settle("text_cells", {"nan", "skip"}, fault) == "skip"};
      return;
    }
    fail("it is text, but has no row of numbers");
  }

  // The nearest line above that fits, unless an earlier one names x and y.
  std::optional<std::pair<TableLine, Cells>> header_for(char separator, const Cells& row) const {
    constexpr std::size_t kMostTried = 4;
    std::optional<std::pair<TableLine, Cells>> header;
    for (std::size_t i = 0; i < std::min(above_.size(), kMostTried); ++i) {
      const TableLine& line = above_[above_.size() - 1 - i];
      const std::optional<Cells> names = names_in(line, separator, row);
      if (!names) continue;
      if (location_columns(in_lower_case(*names), row)) return std::pair(line, *names);
      if (!header && !line.is_comment) header = {line, *names};
    }
    return header;
  }

  bool is_said_to_be_header(const TableLine& line, std::string_view otherwise) {
    const std::string question =
        fmt::format("line {}: {} could be a header, or {}", line.number, excerpt(line.text), otherwise);
    if (log_.settle("first_row", {"header", "values"}, question) == "values") return false;
    stated_header_ = line.number;
    return true;
  }

  // Whether a row of numbers with no header above it is itself the header, over an index as pandas writes it.
  bool heads_an_index(const TableLine& line, const Cells& row, const Cells& next) {
    if (line.text.starts_with(' ') && next.size() == row.size() + 1 && next[0] == "0") return true;
    if (!row[0].empty() || next.size() != row.size() || next[0].empty() ||
        !std::all_of(row.begin() + 1, row.end(), is_filled))
      return false;
    return counts_from_zero(row, 1) || next[0] == "0" || next[0] == "1" ||
           !std::ranges::all_of(row, is_number_cell) || !is_number_cell(next[0]) ||
           is_said_to_be_header(line, "values of which the first is missing");
  }

  std::optional<TableHead> head_ending_at(const TableLine& line, const TableLines& below) {
    const bool is_known = known_row_ && known_row_->line == line.number;
    for (const char separator : separators_for(line)) {
      const Cells row = cells_of(line.text, separator);
      if (std::ranges::none_of(row, is_filled)) continue;
      const auto header = header_for(separator, row);
      if (!header && !is_known && heads_an_index(line, row, next_cells(below, separator)))
        return std::nullopt;
      const std::size_t index = header ? index_columns(header->second, row) : 0;
      TableHead head{.separator = separator,
                     .width = row.size(),
                     .names = header ? in_lower_case(header->second) : Lines(row.size()),
                     .first_column = index,
                     .is_label = std::vector<bool>(row.size()),
                     .header = header ? std::optional(header->first) : std::nullopt,
                     .first_row = line,
                     .rows = below};
      if (!sort_columns(head, row, is_known)) continue;
      const bool may_head = !header && !is_known && stated_header_ == 0 &&
                            (log_.was_given("first_row", "header") || may_be_header(row, below, separator));
      return may_head && is_said_to_be_header(line, "the first row of values") ? std::nullopt
                                                                               : std::optional(head);
    }
    return std::nullopt;
  }

  // Tells the columns of labels from those of values. False if text stands where only a value can.
  bool sort_columns(TableHead& head, const Cells& row, bool is_known_row) {
    const std::size_t index = head.first_column;
    const std::optional<LocationColumns>& locations = head.locations = location_columns(head.names, row);
    if (locations && locations->image) head.first_column = std::min(index, *locations->image);
    for (std::size_t i = head.first_column; i < row.size(); ++i) {
      if (i >= index && is_value(row[i])) continue;
      head.is_label[i] =
          locations ? i != locations->x && i != locations->y : is_known_row && known_row_->has_labels;
      if (!head.is_label[i] && !is_known_row) return false;
      if (!head.is_label[i]) head.missing_words.insert(row[i]);
    }
    return true;
  }

  // The lines just above the first clean row that are as wide as it, and not all names.
  std::vector<TableLine> possible_rows_above(const TableHead& head) const {
    std::vector<TableLine> lines;
    for (std::size_t i = above_.size(); i-- > 0;) {
      const TableLine& line = above_[i];
      const Cells cells = cells_of(line.text, head.separator);
      if (line.is_comment || cells.size() != head.width) continue;
      if (line.number == stated_header_ || std::ranges::all_of(cells, is_name)) break;
      lines.insert(lines.begin(), line);
    }
    return lines;
  }

  // A row with a slip or a gap in it would otherwise pass for a title.
  bool finds_earlier_row(const TableHead& head) {
    bool is_first = stated_header_ == 0;
    for (const TableLine& line : possible_rows_above(head)) {
      const Cells cells = cells_of(line.text, head.separator);
      const std::optional<std::string_view> word = first_word(
          head.locations ? Cells{cells[head.locations->x], cells[head.locations->y]}
                         : Cells(cells.begin() + static_cast<Index>(head.first_column), cells.end()));
      const bool is_title =
          text_lines_ == 1 && line.number + 1 < head.first_row.number &&
          std::ranges::none_of(cells, [](auto cell) { return is_filled(cell) && is_number_cell(cell); });
      if (!word || is_title) continue;
      if (!std::exchange(is_first, false)) {
        log_.settle("text_cells", {"nan"},
                    fmt::format("line {}: {} is not a number", line.number, excerpt(*word)));
      } else if (log_.follows("first_row", "header") || log_.follows("text_cells", "skip") ||
                 (!log_.follows("text_cells", "nan") &&
                  is_said_to_be_header(line,
                                       fmt::format("values of which {} is not a number", excerpt(*word))))) {
        continue;
      }
      known_row_ = {line.number, head.separator};
      return true;
    }
    require_no_decimal_comma(head);
    return false;
  }

  // As `1,5` under a name of one word may have.
  void require_no_decimal_comma(const TableHead& head) {
    const TableLine& line = head.first_row;
    if (above_.empty() || above_.back().is_comment || above_.back().number + 1 < line.number) return;
    const std::string_view name = above_.back().text;
    if (head.separator == ',' && head.width == 2 && cells_of(name, ',').size() == 1 &&
        cells_of(name, ' ').size() == 1 && line.text.find_first_of(". \"") == std::string_view::npos &&
        !cells_of(line.text, ',')[1].starts_with('-'))
      settle_decimal_comma(line, log_);
  }

  // Text in the first row makes a column of labels, unless numbers follow it.
  void settle_label_columns(TableHead& head) {
    if (!head.locations || log_.report.choices.contains("text_cells")) return;
    const Cells first = cells_of(head.first_row.text, head.separator);
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; i < head.width; ++i) {
      if (head.is_label[i] && i != head.locations->image && !is_number_cell(first[i])) columns.push_back(i);
    }
    Cells cells;
    for (TableLines lines = head.rows; const auto line = columns.empty() ? std::nullopt : lines.next_row();) {
      split_cells(line->text, head.separator, cells);
      std::erase_if(columns, [&](std::size_t i) {
        const std::optional<CellNumber> number = i < cells.size() ? cell_number(cells[i]) : std::nullopt;
        if (!number || cells[i].find_first_of("0123456789") == std::string_view::npos) return false;
        const std::string question =
            fmt::format("line {}: {} could be a missing value or a label, since column {} also has numbers",
                        head.first_row.number, excerpt(first[i]), i + 1);
        head.is_label[i] = log_.settle("text_cells", {"nan", "skip"}, question) == "skip";
        return true;
      });
    }
  }

  std::string_view text_;
  ReadLog& log_;
  std::string stated_separator_;
  Index stated_header_ = 0;
  std::optional<KnownRow> known_row_;
  std::vector<TableLine> above_;
  std::size_t text_lines_ = 0;
};

}  // namespace

void settle_decimal_comma(const TableLine& line, ReadLog& log) {
  log.settle("comma", {"separator", "decimal"},
             fmt::format("line {}: {} could be two numbers or one with a decimal comma", line.number,
                         excerpt(line.text)));
}

TableHead read_table_head(std::string_view text, ReadLog& log, TableNotes& notes) {
  TableHead head = HeadReader(text, log).read();
  for (TableLines lines(text); lines.bytes_left() > head.rows.bytes_left();) {
    const TableLine line = lines.next().value();
    if (trim(line.whole).empty()) continue;
    const bool is_header = head.header && head.header->number == line.number;
    notes.line(line.number, is_header
                                ? "header"
                                : (line.is_comment ? "comment" : (line.is_blank() ? "empty cells" : "text")));
  }
  return head;
}

}  // namespace fovea
