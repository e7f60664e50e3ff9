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
  const bool may_be_index = row[0] == "0" || row[0] == "1";
  const bool may_be_title = line.is_comment || names.size() == 1 ||
                            (separator == ' ' && !line.text.starts_with(' ') && !line.text.starts_with('"'));
  if (names.size() + 1 == row.size() && may_be_index && !may_be_title) names.insert(names.begin(), "");
  return names.size() == row.size() ? std::optional(names) : std::nullopt;
}

// How many leading columns have no name, in a header that names the rest.
std::size_t index_columns(const Cells& names) {
  const auto named = std::ranges::find_if_not(names, is_unnamed);
  return named != names.end() &&
                 std::all_of(named, std::find_if(names.rbegin(), names.rend(), is_filled).base(), is_filled)
             ? named - names.begin()
             : 0;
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
    // The first line that has some numbers is the likeliest to be a row.
    for (const TableLine& line : above_) {
      if (!line.is_comment) refuse_if_mixed(line, cells_of(line.text, separators_in(line.text)[0]));
    }
    fail("it is text, but has no row of numbers");
  }

 private:
  static void refuse_if_mixed(const TableLine& line, const Cells& cells) {
    const auto word = std::ranges::find_if_not(cells, is_number_cell);
    const auto is_figure = [](std::string_view cell) {
      return cell.find_first_of("0123456789") != std::string_view::npos && is_number_cell(cell);
    };
    if (word != cells.end() && std::ranges::any_of(cells, is_figure))
      fail("line {}: {} is not a number; if the line is a title or header, start it with #", line.number,
           excerpt(*word));
  }

  // The nearest line above that fits, unless an earlier one names x and y.
  std::optional<std::pair<TableLine, Cells>> header_for(char separator, const Cells& row) const {
    constexpr std::size_t kMostTried = 4;
    std::optional<std::pair<TableLine, Cells>> header;
    for (std::size_t i = 0; i < std::min(above_.size(), kMostTried); ++i) {
      const TableLine& line = above_[above_.size() - 1 - i];
      const std::optional<Cells> names = names_in(line, separator, row);
      if (!names) continue;
      if (std::ranges::any_of(*names, [](std::string_view name) { return name == "x" || name == "X"; }))
        return std::pair(line, *names);
      if (!header && !line.is_comment) header = {line, *names};
    }
    return header;
  }

  std::optional<TableHead> head_ending_at(const TableLine& line, const TableLines& rows) const {
    for (const char separator : stated_separator_.empty() ? separators_in(line.text) : stated_separator_) {
      const Cells row = cells_of(line.text, separator);
      if (row.empty()) continue;
      const auto header = header_for(separator, row);
      if (!header && row[0].empty() && counts_from_zero(row, 1)) return std::nullopt;
      const std::size_t first = header ? index_columns(header->second) : 0;
      const auto values = row.begin() + static_cast<Index>(first);
      if (!std::all_of(values, row.end(), is_number_cell) || std::none_of(row.begin(), row.end(), is_filled))
        continue;

      require_no_lost_row(line, separator, row, first);
      TableHead head{separator, row.size(), Lines(row.size()), first, header ? header->first.text : "", rows};
      for (std::size_t i = first; header && i < row.size(); ++i)
        head.names[i] = lower_case(header->second[i]);
      return head;
    }
    return std::nullopt;
  }

  // A first row with a slip in it would otherwise pass for a title.
  void require_no_lost_row(const TableLine& line, char separator, const Cells& row, std::size_t first) const {
    const auto last = std::find_if(above_.rbegin(), above_.rend(),
                                   [](const TableLine& earlier) { return !earlier.is_comment; });
    if (last == above_.rend() || (last->number + 1 < line.number && text_lines_ == 1)) return;
    const Cells cells = cells_of(last->text, separator);
    if (cells.size() == row.size())
      refuse_if_mixed(*last, {cells.begin() + static_cast<Index>(first), cells.end()});
    const bool one_word = cells_of(last->text, ' ').size() == 1;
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
