#include "core/io/table_head.h"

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
  lines.next();
  while (const std::optional<TableLine> line = lines.next()) {
    if (!line->is_comment && !line->is_blank()) return cells_of(line->text, separator);
  }
  return {};
}

// Whether a row of numbers with no header above it is itself the header, as pandas writes numbered columns.
bool heads_an_index(const TableLine& line, const Cells& row, const Cells& next) {
  if (line.text.starts_with(' ') && next.size() == row.size() + 1 && next[0] == "0") return true;
  if (!row[0].empty() || next.size() != row.size() || next[0].empty() ||
      !std::all_of(row.begin() + 1, row.end(), is_filled))
    return false;
  if (counts_from_zero(row, 1) || next[0] == "0" || next[0] == "1" ||
      !std::ranges::all_of(row, is_number_cell) || !is_number_cell(next[0]))
    return true;
  fail(
      "line {}: it could be a header over an index, or values of which the first is missing; name the "
      "columns, or write nan",
      line.number);
}

class HeadReader {
 public:
  TableHead read(std::string_view text) {
    TableLines lines(text);
    for (TableLines before = lines; const std::optional<TableLine> line = lines.next(); before = lines) {
      if (line->is_blank()) continue;
      if (line->text.size() == 5 && lower_case(line->text).starts_with("sep=")) {
        stated_separator_ = line->text.substr(4);
        continue;
      }
      if (const std::optional<TableHead> head =
              line->is_comment ? std::nullopt : head_ending_at(*line, before))
        return *head;
      if (!line->is_comment && ++text_lines_ > kMostLinesAboveTable) break;
      if (!above_.empty() && above_.back().is_comment && line->is_comment) above_.pop_back();
      above_.push_back(*line);
    }
    // Under the first line, which may be a header, one that has figures is the likeliest to be a row.
    for (const TableLine& line : above_) {
      const bool has_figures =
          !line.is_comment && line.text.find_first_of("0123456789") != std::string_view::npos;
      if (has_figures && (&line != above_.data() || above_.size() == 1))
        refuse_words(line, cells_of(line.text, separators_in(line.text)[0]));
    }
    fail("it is text, but has no row of numbers");
  }

 private:
  void refuse_words(const TableLine& line, const Cells& cells) const {
    const auto word = std::ranges::find_if_not(cells, is_number_cell);
    if (word != cells.end())
      fail("line {}: {} is not a number{}", line.number, excerpt(*word),
           &line == above_.data() ? "; if the line is a title or header, start it with #" : "");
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

  std::optional<TableHead> head_ending_at(const TableLine& line, const TableLines& rows) const {
    for (const char separator : stated_separator_.empty() ? separators_in(line.text) : stated_separator_) {
      const Cells row = cells_of(line.text, separator);
      if (row.empty()) continue;
      const auto header = header_for(separator, row);
      if (!header && heads_an_index(line, row, next_cells(rows, separator))) return std::nullopt;
      const std::size_t first = header ? index_columns(header->second, row) : 0;
      TableHead head{.separator = separator,
                     .width = row.size(),
                     .names = header ? in_lower_case(header->second) : Lines(row.size()),
                     .first_column = first,
                     .is_label = std::vector<bool>(row.size()),
                     .header = header ? header->first.text : "",
                     .rows = rows};
      const std::optional<LocationColumns>& locations = head.locations = location_columns(head.names, row);
      if (locations && locations->image) head.first_column = std::min(first, *locations->image);
      bool is_row = std::ranges::any_of(row, is_filled);
      for (std::size_t i = head.first_column; i < row.size(); ++i) {
        head.is_label[i] = i < first || !is_number_cell(row[i]);
        if (head.is_label[i] && (!locations || i == locations->x || i == locations->y)) is_row = false;
      }
      if (!is_row) continue;
      require_no_lost_row(line, head, row);
      return head;
    }
    return std::nullopt;
  }

  // Rows with slips in them would otherwise pass for titles. All that is below the header, and as wide, is a
  // row.
  void require_no_lost_row(const TableLine& line, const TableHead& head, const Cells& row) const {
    const char separator = head.separator;
    for (std::size_t i = above_.size(); i-- > 0;) {
      const Cells cells = cells_of(above_[i].text, separator);
      if (above_[i].is_comment || cells.size() != row.size()) continue;
      if (std::ranges::all_of(cells, is_name)) break;
      const bool is_title =
          text_lines_ == 1 && above_[i].number + 1 < line.number && !is_number_cell(cells[0]);
      if (is_title) continue;
      if (head.locations) refuse_words(above_[i], {cells[head.locations->x], cells[head.locations->y]});
      refuse_words(above_[i], {cells.begin() + static_cast<Index>(head.first_column), cells.end()});
    }
    if (above_.empty() || above_.back().number + 1 < line.number) return;
    const Cells cells = cells_of(above_.back().text, separator);
    const bool one_word = !above_.back().is_comment && cells_of(above_.back().text, ' ').size() == 1;
    if (separator == ',' && cells.size() == 1 && one_word && row.size() == 2 &&
        line.text.find_first_of(". \"") == std::string_view::npos && !row[1].starts_with('-'))
      fail(
          "line {}: {} could be two numbers or one with a decimal comma; name both columns, or write a point",
          line.number, excerpt(line.text));
  }

  std::string stated_separator_;
  std::vector<TableLine> above_;
  std::size_t text_lines_ = 0;
};

}  // namespace

TableHead read_table_head(std::string_view text) { return HeadReader().read(text); }

}  // namespace fovea
