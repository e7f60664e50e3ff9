#include "core/io/box_columns.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/io/box_names.h"

namespace fovea {

std::shared_ptr<const BoxNotes> box_notes_of(const TableHead& head, const std::vector<std::size_t>& kept,
                                             const TableValues& table) {
  if (!head.locations || head.locations->box.empty()) return nullptr;
  const auto notes = std::make_shared<BoxNotes>();
  for (const auto& [name, column] : head.locations->box) {
    notes->columns[name] = std::ranges::find(kept, column) - kept.begin();
    if (notes->columns[name] == std::ssize(kept)) return nullptr;
  }
  if (!notes->columns.contains("x"))
    notes->hints = {notes->columns.contains("x2") ? "xyxy"
                                                  : (notes->columns.contains("cx") ? "cxcywh" : "xywh")};
  const auto texts = [&](std::optional<std::size_t> column) {
    Lines all;
    for (Index row = 0; column && *column >= head.first_column && row < table.rows(); ++row) {
      const double value = table.at(row, *column);
      const bool is_text = head.is_label[*column];
      all.push_back(std::isnan(value)
                        ? ""
                        : (is_text
                               ? replace_all(table.labels[*column].texts()[static_cast<std::size_t>(value)],
                                             "\"\"", "\"")
                               : fmt::format("{:.17g}", value)));
    }
    return all;
  };
  notes->images = texts(head.locations->image);
  std::vector<std::size_t> columns(head.width);
  std::iota(columns.begin(), columns.end(), 0);
  const std::size_t label = std::ranges::min(columns, {}, [&](std::size_t column) {
    return std::pair(!is_label_name(head.names[column]), !head.is_label[column]);
  });
  if (is_label_name(head.names[label])) notes->labels = texts(label);
  const auto score =
      static_cast<std::size_t>(std::ranges::find_if(head.names, is_score_name) - head.names.begin());
  for (Index row = 0; score < head.width && !head.is_label[score] && row < table.rows(); ++row)
    notes->scores.push_back(table.at(row, score));
  return notes;
}

}  // namespace fovea
