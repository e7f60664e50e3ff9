#include "core/io/label_list.h"

#include "core/io/box_names.h"
#include "core/io/streams.h"
#include "core/io/table.h"
#include "core/io/table_cells.h"
#include "core/io/tensor_file.h"

namespace fovea {
namespace {

constexpr Index kMostLabels = 100000;

Lines label_cells(std::string_view line, char separator) {
  Cells cells;
  split_cells(line, separator, cells);
  Lines labels;
  for (const std::string_view cell : cells) labels.push_back(replace_all(std::string(cell), "\"\"", "\""));
  return labels;
}

}  // namespace

Lines parse_label_table(std::string_view text, const std::string& path) {
  std::vector<std::string_view> lines;
  for (TableLines all(text); const std::optional<TableLine> line = all.next();) {
    const std::size_t quote = line->whole.find('"');
    const bool opens_cell =
        quote == 0 || (quote != std::string_view::npos &&
                       std::string_view(",;\t").find(line->whole[quote - 1]) != std::string_view::npos);
    if (opens_cell && std::ranges::count(line->whole, '"') % 2 == 1)
      refuse(path, "a label runs over the end of its line: {}", excerpt(line->whole));
    if (!line->is_blank()) lines.push_back(line->whole);
  }
  for (std::size_t header = 0; header < std::min<std::size_t>(lines.size(), 5); ++header) {
    for (const char separator : {'\t', ';', ','}) {
      const Lines names = label_cells(lines[header], separator);
      const auto column =
          static_cast<std::size_t>(std::ranges::find_if(names, is_label_name) - names.begin());
      if (column == names.size()) continue;
      Lines labels;
      for (std::size_t row = header + 1; row < lines.size(); ++row) {
        const Lines cells = label_cells(lines[row], separator);
        labels.push_back(column < cells.size() ? cells[column] : "");
      }
      return labels;
    }
  }
  if (lines.size() == 1) return split_labels(lines[0]);
  if (!lines.empty() && std::ranges::all_of(lines, [](std::string_view line) {
        return line.find_first_of(",;\t") != std::string_view::npos;
      }))
    refuse(path, "it has several columns, and none is named label");
  Lines labels;
  for (const std::string_view line : lines) labels.push_back(label_cells(line, '\t').at(0));
  return labels;
}

Lines split_labels(std::string_view text) { return trim(text).empty() ? Lines() : label_cells(text, ','); }

std::string joined_labels(const Lines& labels) {
  Lines cells;
  for (const std::string& label : labels)
    cells.push_back(label.find_first_of(",\"") == std::string::npos
                        ? label
                        : '"' + replace_all(label, "\"", "\"\"") + '"');
  return join(cells, ",");
}

Lines read_labels(const std::string& reference, const Context& context) {
  if (std::ranges::count(Lines{".csv", ".tsv", ".txt"}, extension_of(reference)) > 0) {
    const std::string text = text_of_table(reference);
    return parse_label_table(text.empty() ? read_whole_file(reference) : text, reference);
  }
  const Tensor values = load_tensor(reference, context);
  if (without_unit_axes(values.dims()).size() > 1 || values.size() > kMostLabels)
    refuse(reference, "has shape {}; labels lie along one axis, of up to {}", values.spec().shape.text(),
           kMostLabels);
  Lines labels;
  for (Index i = 0; i < values.size(); ++i) labels.push_back(values.flat_at(i).text());
  return labels;
}

}  // namespace fovea
