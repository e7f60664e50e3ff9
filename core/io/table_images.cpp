#include "core/io/table_images.h"

namespace fovea {
namespace {

// How many images the rows belong to, going by a column that numbers them; -1 unless their order is regular.
void count_images(TableColumns& columns, const TableValues& table, std::size_t image,
                  std::optional<std::size_t> step) {
  const Index rows = table.rows();
  Index run = 1;
  while (run < rows && table.at(run, image) == table.at(0, image)) ++run;
  Index period = 1;
  while (period < rows && table.at(period, image) != table.at(0, image)) ++period;
  columns.steps_first = run == 1 && period < rows;
  columns.images = columns.steps_first ? period : rows / run;
  const Index next_image = columns.steps_first ? 1 : run;
  const Index next_step = columns.steps_first ? period : 1;
  bool regular = rows % (columns.steps_first ? period : run) == 0;
  for (Index row = 0; regular && row < rows; ++row) {
    if (row / next_image % columns.images > 0)
      regular = table.at(row, image) > table.at(row - next_image, image);
    if (row / next_step % (rows / columns.images) == 0) continue;
    regular = regular && table.at(row, image) == table.at(row - next_step, image) &&
              (!step || table.at(row, *step) > table.at(row - next_step, *step));
  }
  if (!regular) columns.images = -1;
  columns.one_each = columns.images == rows && !step;
}

// Numbers that count from 0 or 1 are positions in the batch.
FileNames numbers_as_names(const TableColumns& columns, const TableValues& table, std::size_t image) {
  const Index next_image = columns.steps_first ? 1 : table.rows() / columns.images;
  const double first = table.at(0, image);
  const double last = table.at((columns.images - 1) * next_image, image);
  if ((first == 0 || first == 1) && last - first + 1 == static_cast<double>(columns.images)) return nullptr;
  const auto names = std::make_shared<Lines>();
  for (Index i = 0; i < columns.images; ++i)
    names->push_back(fmt::format("{:.17g}", table.at(i * next_image, image)));
  return names;
}

}  // namespace

TableColumns named_columns(const TableHead& head, const std::vector<std::size_t>& kept,
                           const TableValues& table) {
  if (!head.locations || !head.locations->has_pair) return {};
  const auto& [y, x, image, step, box, has_pair] = *head.locations;
  TableColumns columns{std::ranges::find(kept, y) - kept.begin(), std::ranges::find(kept, x) - kept.begin()};
  if (std::max(columns.y, columns.x) == std::ssize(kept)) return {};
  if (image) {
    count_images(columns, table, *image, step);
    if (columns.images < 0) return columns;
    columns.names = head.is_label[*image] ? std::make_shared<Lines>(table.labels[*image].texts())
                                          : numbers_as_names(columns, table, *image);
    columns.names_are_numbers = columns.names && !head.is_label[*image];
    return columns;
  }
  // Steps that start again belong to several paths, which nothing here tells apart.
  for (Index row = 1; step && row < table.rows(); ++row) {
    if (table.at(row, *step) < table.at(row - 1, *step)) return {columns.y, columns.x, -1};
  }
  return columns;
}

}  // namespace fovea
