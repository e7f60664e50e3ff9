#include "core/io/table_cells.h"

#include <cmath>
#include <map>

#include <charconv>
#include "core/base/text.h"

namespace fovea {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::string_view kDigits = "0123456789";

std::optional<double> word_value(const std::string& word) {
  static const std::map<std::string, double> kWords = {{"", NAN},     {"na", NAN},   {"n/a", NAN},
                                                       {"#n/a", NAN}, {"null", NAN}, {"none", NAN},
                                                       {"<na>", NAN}, {"true", 1},   {"false", 0}};
  const auto found = kWords.find(lower_case(word));
  return found == kWords.end() ? std::nullopt : std::optional(found->second);
}

// Takes out `mark` if it parts the number's leading digits into groups of three.
void drop_thousands(std::string& number, std::string_view mark) {
  const std::size_t first_digit = number.find_first_of(kDigits);
  std::size_t at = number.find_first_not_of(kDigits, first_digit);
  if (first_digit > 1 || at == kNowhere || at - first_digit > 3 || number[first_digit] == '0') return;
  std::string joined = number.substr(0, at);
  while (number.compare(at, mark.size(), mark) == 0) {
    const std::size_t group = at + mark.size();
    at = std::min(number.find_first_not_of(kDigits, group), number.size());
    if (at - group != 3) return;
    joined += number.substr(group, 3);
  }
  number = joined + number.substr(at);
}

// Not so "run #1" in a header.
bool ends_with_figure(std::string_view text) {
  const std::string_view trimmed = trim(text);
  return !trimmed.empty() && trimmed.find_last_of("0123456789.,;\"") + 1 == trimmed.size();
}

CellNumber with_mark(double value, std::string_view text, char mark) {
  std::string joined(text);
  const std::size_t at = text.find(mark);
  if (at == kNowhere) return {value};
  if (text.size() - at == 4) drop_thousands(joined, {&mark, 1});
  return {value, mark, joined.size() < text.size()};
}

}  // namespace

bool TableLine::is_blank() const {
  return text.find_first_not_of(" \t,;|\"\f\x1a") == kNowhere || text.starts_with("```");
}

std::optional<TableLine> TableLines::next() {
  if (rest_.empty()) return std::nullopt;
  const auto end = static_cast<std::size_t>(
      std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; }) - rest_.begin());
  TableLine line{rest_.substr(0, end), ++number_, false, rest_.substr(0, end)};
  // Python's csv module ends lines with \r\r\n on Windows.
  const std::size_t ending =
      rest_.substr(end).starts_with("\r\r\n") ? 3 : (rest_.substr(end).starts_with("\r\n") ? 2 : 1);
  rest_.remove_prefix(std::min(rest_.size(), end + ending));
  const std::string_view start = trim(line.text);
  // A spreadsheet's #N/A and #DIV/0! are cells.
  const auto is_cell = [](std::string_view text) {
    const std::string_view word = text.substr(0, text.find_first_of(" \t,;|"));
    return word == "#N/A" || (word.size() > 3 && (word.ends_with('!') || word.ends_with('?')));
  };
  line.is_comment =
      (start.starts_with('#') && !is_cell(start)) || start.starts_with('%') || start.starts_with("//");
  if (line.is_comment) {
    line.text = start.substr(std::min(start.size(), start.find_first_not_of("#%/ ")));
  } else if (const std::size_t remark = line.text.find(" #");
             remark != kNowhere && ends_with_figure(line.text.substr(0, remark)) &&
             !is_cell(line.text.substr(remark + 1)) && line.text.find('"', remark) == kNowhere) {
    line.text = line.text.substr(0, remark);
  }
  return line;
}

std::optional<TableLine> TableLines::next_numbers(char separator, bool allows_points,
                                                  std::span<double> numbers) {
  const char* at = rest_.data();
  const char* end = at + rest_.size();
  const auto skip_spaces = [&] {
    while (at != end && *at == ' ') ++at;
  };
  for (double& number : numbers) {
    if (&number != numbers.data() && (at == end || *at++ != separator)) return std::nullopt;
    skip_spaces();
    const auto [stop, error] = std::from_chars(at, end, number);
    if (error != std::errc() || !(std::abs(number) < 0x1p53)) return std::nullopt;
    at = stop;
  }
  skip_spaces();
  const std::string_view text(rest_.data(), at);
  const std::string_view after(at, end);
  if (!(after.starts_with('\n') || after.starts_with("\r\n")) ||
      (!allows_points && text.find('.') != kNowhere))
    return std::nullopt;
  rest_ = after.substr(after.find('\n') + 1);
  return TableLine{text, ++number_, false, text};
}

std::optional<TableLine> TableLines::next_row() {
  std::optional<TableLine> line = next();
  while (line && (line->is_comment || line->is_blank())) line = next();
  return line;
}

bool is_spreadsheet_error(std::string_view cell) {
  if (cell.size() < 3 || cell[0] != '#' || cell.find(' ') != kNowhere) return false;
  const auto is_capital = [](unsigned char c) { return (c >= 'A' && c <= 'Z') || c >= 0x80; };
  const auto is_small = [](char c) { return c >= 'a' && c <= 'z'; };
  return cell.find_first_not_of('#') == kNowhere ||
         (is_capital(cell[1]) && std::ranges::none_of(cell, is_small));
}

bool is_written_whole(std::string_view cell) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  return !cell.empty() && cell.find_first_not_of(kDigits) == kNowhere;
}

void split_cells(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  const bool by_spaces = separator == ' ';
  if (by_spaces) line = trim(line);
  std::size_t start = 0;
  bool quoted = false;
  for (std::size_t i = 0; i <= line.size(); ++i) {
    if (i < line.size() && line[i] == '"') quoted = !quoted;
    if (i < line.size() && (quoted || (line[i] != separator && !(by_spaces && line[i] == '\t')))) continue;
    std::string_view cell = trim(line.substr(start, i - start));
    start = i + 1;
    if (by_spaces && cell.empty()) continue;
    if (cell.size() > 1 && cell.front() == cell.back() && (cell[0] == '"' || cell[0] == '\''))
      cell = trim(cell.substr(1, cell.size() - 2));
    cells.push_back(cell);
  }
}

std::optional<CellNumber> cell_number(std::string_view cell) {
  constexpr std::size_t kLongestCell = 1024;
  if (const std::optional<double> plain = parse_real(cell)) return with_mark(*plain, cell, '.');
  if (cell.size() > kLongestCell) return std::nullopt;
  std::string text(
      trim(replace_all(replace_all(replace_all(std::string(cell), "−", "-"), "\u00a0", " "), "\u202f", " ")));
  if (const std::optional<double> word = word_value(text)) return CellNumber{*word};
  const std::size_t length = text.size();
  // A lone point or comma is a decimal mark; one that comes before another parts thousands.
  const std::size_t first_mark = text.find_first_of(".,");
  if (first_mark != text.find_last_of(".,")) drop_thousands(text, std::string(1, text[first_mark]));
  for (const std::string_view mark : {"'", "’"}) drop_thousands(text, mark);
  if (cell.find(' ') == kNowhere) drop_thousands(text, " ");
  const std::optional<double> value = parse_real(replace_all(text, ",", "."));
  if (!value) return std::nullopt;
  CellNumber number = with_mark(*value, text, text.find(',') == kNowhere ? '.' : ',');
  number.may_be_thousands &= text.size() == length;
  return number;
}

}  // namespace fovea
