#include "core/io/table.h"

#include <iconv.h>

#include <cmath>
#include <cstring>
#include <map>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/io/format.h"
#include "core/io/literal.h"
#include "core/io/table_head.h"

namespace fovea {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// Reads the rows under a head, and checks that they agree in width and in their decimal mark.
class RowReader {
 public:
  explicit RowReader(const TableHead& head)
      : head_(head), filled_(head.width), integers_(head.width), others_(head.width) {}

  void add(const TableLine& line) {
    split_cells(line.text, head_.separator, cells_);
    if (rows_++ == 0) first_row_ = line;
    const std::size_t count = cells_.size();
    while (cells_.size() > head_.width && cells_.back().empty()) cells_.pop_back();
    // Rows may differ only in the separators at their ends.
    while (cells_.size() < head_.width && !is_used(cells_.size())) cells_.emplace_back();
    if (cells_.size() != head_.width)
      fail("line {} has {} values, and line {} has {}", line.number, count, first_row_.number, head_.width);
    if (head_.width == 2 && cells_[1].size() > 1 && cells_[1][0] == '0') has_padded_second_ = true;
    for (std::size_t column = head_.first_column; column < head_.width; ++column) {
      const std::string_view cell = cells_[column];
      if (head_.is_label[column]) {
        values_.push_back(
            static_cast<double>(labels_.emplace(std::pair(column, cell), labels_.size()).first->second));
        continue;
      }
      const std::optional<CellNumber> number = cell_number(cell);
      if (!number) fail("line {}: {} is not a number", line.number, excerpt(cell));
      note_mark(*number, cell, line.number);
      if (rows_ > 1 && !cell.empty())
        ++(cell.find_first_not_of("-0123456789") == std::string_view::npos ? integers_ : others_)[column];
      if (!cell.empty()) filled_[column] = true;
      values_.push_back(number->value);
    }
  }

  /// An index of names may have one that starts as a comment does.
  void require_not_a_row(const TableLine& comment) {
    split_cells(comment.text, head_.separator, cells_);
    if ((head_.first_column > 0 || head_.is_label[0]) && cells_.size() == head_.width &&
        !cells_.back().empty() && cell_number(cells_.back()))
      fail("line {}: it could be a comment or a row; remove it, or quote its first cell", comment.number);
  }

  Tensor finish() const {
    require_no_doubt();
    std::vector<std::size_t> kept;
    for (std::size_t column = head_.first_column; column < head_.width; ++column) {
      if (is_used(column) && !head_.is_label[column]) kept.push_back(column);
    }
    TensorBuilder table(
        {.dtype = DType::float64, .shape = Shape({rows_, std::ssize(kept)}), .table = named_columns(kept)},
        "the table");
    auto* out = table.data<double>();
    for (Index row = 0; row < rows_; ++row) {
      for (const std::size_t column : kept) *out++ = at(row, column);
    }
    return table.finish();
  }

 private:
  struct Sighting {
    std::string_view cell;
    Index line = 0;
    char mark = 0;
  };

  bool is_used(std::size_t column) const { return filled_[column] || !head_.names[column].empty(); }
  double at(Index row, std::size_t column) const {
    return values_[row * (head_.width - head_.first_column) + column - head_.first_column];
  }

  void note_mark(const CellNumber& number, std::string_view cell, Index line) {
    if (number.decimal_mark == 0) return;
    if (marked_.mark == 0) marked_ = {cell, line, number.decimal_mark};
    if (number.decimal_mark != marked_.mark)
      fail(
          "line {}: {} and {} on line {} have different decimal marks; save the table without thousands "
          "separators",
          line, excerpt(cell), excerpt(marked_.cell), marked_.line);
    mark_is_sure_ |= !number.may_be_thousands;
  }

  void require_no_doubt() const {
    if (marked_.mark == ',' && !mark_is_sure_ && head_.separator != ';')
      fail("line {}: the comma in {} could mark decimals or thousands; save the table with decimal points",
           marked_.line, excerpt(marked_.cell));
    if (!head_.header.empty()) return;
    if (may_be_column_numbers())
      fail(
          "line {}: {} could be values or the column numbers that pandas writes; start the line with # or "
          "write 0.0",
          first_row_.number, excerpt(first_row_.text));
    if (may_be_one_decimal_column())
      fail(
          "line {}: {} could be two numbers or one with a decimal comma; name both columns, or write a point",
          first_row_.number, excerpt(first_row_.text));
  }

  bool may_be_column_numbers() const {
    bool has_float_column = false;
    for (std::size_t column = 0; column < head_.width; ++column) {
      if (at(0, column) != static_cast<double>(column)) return false;
      has_float_column |= integers_[column] == 0 && others_[column] > (head_.width == 1 ? 1 : 0);
    }
    return has_float_column && first_row_.text.find('.') == std::string_view::npos;
  }

  // As 0,05 is, and as is a column that never leaves 0 before its comma.
  bool may_be_one_decimal_column() const {
    if (head_.separator != ',' || head_.width != 2 || others_[0] + others_[1] > 0 ||
        first_row_.text.find_first_of(". ") != std::string_view::npos)
      return false;
    bool fractions = rows_ > 2;
    for (Index row = 0; fractions && row < rows_; ++row) fractions = at(row, 0) == 0 && at(row, 1) > 0;
    return fractions || has_padded_second_;
  }

  // How many images the rows belong to, going by a column that numbers them; -1 unless their order is
  // regular.
  TableColumns with_images(TableColumns columns, std::size_t image, std::optional<std::size_t> step) const {
    Index run = 1;
    while (run < rows_ && at(run, image) == at(0, image)) ++run;
    Index period = 1;
    while (period < rows_ && at(period, image) != at(0, image)) ++period;
    columns.steps_first = run == 1 && period < rows_;
    columns.images = columns.steps_first ? period : rows_ / run;
    const Index next_image = columns.steps_first ? 1 : run;
    const Index next_step = columns.steps_first ? period : 1;
    bool regular = rows_ % (columns.steps_first ? period : run) == 0;
    for (Index row = 0; regular && row < rows_; ++row) {
      if (row / next_image % columns.images > 0) regular = at(row, image) > at(row - next_image, image);
      if (row / next_step % (rows_ / columns.images) == 0) continue;
      regular = regular && at(row, image) == at(row - next_step, image) &&
                (!step || at(row, *step) > at(row - next_step, *step));
    }
    if (!regular) columns.images = -1;
    columns.one_each = columns.images == rows_ && !step;
    if (regular && head_.is_label[image]) columns.names = labels_in(image);
    return columns;
  }

  FileNames labels_in(std::size_t column) const {
    std::map<std::size_t, std::string_view> by_number;
    for (const auto& [label, number] : labels_) {
      if (label.first == column) by_number[number] = label.second;
    }
    const auto names = std::make_shared<Lines>();
    for (const auto& numbered : by_number) names->emplace_back(numbered.second);
    return names;
  }

  TableColumns named_columns(const std::vector<std::size_t>& kept) const {
    if (!head_.locations) return {};
    const auto& [y, x, image, step] = *head_.locations;
    TableColumns columns{std::ranges::find(kept, y) - kept.begin(),
                         std::ranges::find(kept, x) - kept.begin()};
    if (image) return with_images(columns, *image, step);
    // Steps that start again belong to several paths, which nothing here tells apart.
    for (Index row = 1; step && row < rows_; ++row) {
      if (at(row, *step) < at(row - 1, *step)) return {columns.y, columns.x, -1};
    }
    return columns;
  }

  const TableHead& head_;
  Cells cells_;
  std::vector<bool> filled_;
  std::vector<double> values_;
  // Numbered in the order that they first occur.
  std::map<std::pair<std::size_t, std::string_view>, std::size_t> labels_;
  Index rows_ = 0;
  TableLine first_row_;
  // By column, below the first row: how many cells are written as integers, and how many otherwise.
  Dims integers_;
  Dims others_;
  bool has_padded_second_ = false;
  Sighting marked_;
  bool mark_is_sure_ = false;
};

bool starts_as_utf16(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

std::string utf8_of_utf16(std::string bytes) {
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", "UTF-16"), iconv_close);
  iconv(converter.get(), &in, &unread, &out, &room);
  if (unread > 0) fail("it is damaged UTF-16 text");
  text.resize(text.size() - room);
  return text;
}

Tensor read_table(const std::filesystem::path& path, const Context& context) {
  require_memory(static_cast<double>(FileSource(path).remaining()), "its size", "the text");
  const std::string bytes = read_whole_file(path);
  return starts_as_utf16(bytes) ? parse_pasted_text(utf8_of_utf16(bytes), context)
                                : parse_pasted_text(bytes, context);
}

}  // namespace

Tensor parse_table(std::string_view text, const Context& context) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  const TableHead head = read_table_head(text);
  RowReader reader(head);
  TableLines lines = head.rows;
  double cells = 0;
  while (const std::optional<TableLine> line = lines.next()) {
    // Joined files repeat their header.
    if (line->text == head.header) continue;
    if (line->is_comment) reader.require_not_a_row(*line);
    // pandas quotes an empty cell that would leave its line blank.
    if (line->is_comment || (line->is_blank() && !(head.width == 1 && line->text == R"("")"))) continue;
    require_memory((cells += static_cast<double>(head.width)) * sizeof(double), "its size", "the table");
    reader.add(*line);
    context.check();
    context.report(1 - static_cast<double>(lines.bytes_left()) / static_cast<double>(text.size()));
  }
  return reader.finish();
}

Tensor parse_pasted_text(std::string_view text, const Context& context) {
  constexpr std::size_t kLongestPreamble = 200;
  std::string_view lists = trim(text);
  for (const std::string_view wrapper : {"rray([", "ensor([", "ensor(\n["}) {
    const std::size_t at = lists.starts_with('[') || lists.starts_with('#')
                               ? std::string_view::npos
                               : lists.substr(0, kLongestPreamble).find(wrapper);
    if (at == std::string_view::npos) continue;
    lists.remove_prefix(at + wrapper.size() - 1);
    lists = lists.substr(0, lists.rfind(']') + 1);
  }
  return lists.starts_with('[') && lists.ends_with(']') ? parse_printed_lists(lists)
                                                        : parse_table(text, context);
}

void write_csv(const Tensor& table, AtomicFile& file, const Context& context) {
  if (table.rank() > 2 || table.size() == 0)
    refuse(file.name(), "a table needs a value and at most two axes, and this is {}",
           spec_text(table.spec()));
  const Index width = table.rank() == 2 ? table.dims()[1] : 1;
  context.in_order().for_chunks(table.size(), kChunkElements, [&](Range chunk) {
    std::string text;
    for (Index i = chunk.start; i < chunk.stop; ++i) {
      text += table.flat_at(i).text();
      // Otherwise a first row of 0 and 1 could pass for column numbers.
      if (i == 0 && is_floating(table.dtype()) && text == "0") text += ".0";
      text += (i + 1) % width == 0 ? '\n' : ',';
    }
    file.write(text);
  });
}

Format table_format() {
  const auto is_text = [](std::string_view head) {
    const auto is_control = [](unsigned char c) {
      return (c < ' ' && (c < '\t' || c > '\r') && c != 0x1a) || c == 0x7f;
    };
    // Bright uint8 pixels hold no control character either, but nor do they break into lines.
    constexpr std::size_t kLongestLineOfWords = 4096;
    const auto zeros = static_cast<std::size_t>(std::ranges::count(head, '\0'));
    if (starts_as_utf16(head)) return 3 * zeros > head.size();
    const std::string_view line = head.substr(0, head.find_first_of("\n\r"));
    const auto high =
        static_cast<std::size_t>(std::ranges::count_if(line, [](unsigned char c) { return c >= 0x80; }));
    return std::ranges::none_of(head, is_control) &&
           head.find_first_of("0123456789 \n\r") != std::string_view::npos &&
           (line.size() <= kLongestLineOfWords || 4 * high < line.size() ||
            line.find_first_of(",;\t") != std::string_view::npos);
  };
  return {.name = "a text table",
          .recognises = is_text,
          .open = single_entry(read_table),
          .is_easily_mistaken = true};
}

}  // namespace fovea
