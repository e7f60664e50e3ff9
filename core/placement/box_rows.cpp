#include "core/placement/box_rows.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/placement/image_names.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

// The table's own format. Plain x and y take that of the placing.
BoxFormat table_format(const BoxNotes& notes, BoxFormat wanted) {
  if (notes.columns.contains("x2")) return BoxFormat::xyxy;
  if (!notes.columns.contains("x")) return notes.columns.contains("cx") ? BoxFormat::cxcywh : BoxFormat::xywh;
  if (wanted == BoxFormat::xywh || wanted == BoxFormat::cxcywh) return wanted;
  refuse("box_format",
         "the table has x, y, a width and a height; choose xywh if x and y are a corner, or cxcywh if they "
         "are the centre");
}

bool is_whole(double value) { return value >= 0 && value == std::floor(value); }

}  // namespace

Tensor with_notes(const Tensor& tensor, BoxNotes notes) {
  Spec spec = tensor.spec();
  spec.boxes = std::make_shared<BoxNotes>(std::move(notes));
  return tensor.described_as(spec);
}

bool is_box_table(const Spec& stored, const Placing& placing) {
  return placing.box_format && stored.boxes && !stored.boxes->columns.empty();
}

Shape box_table_shape(const Spec& table, const Placing& placing) {
  return Shape({table.shape[0], table.boxes->images.empty() || placing.in.images == 1 ? 4 : 5});
}

Spec box_table_spec(const Spec& table, const Placing& placing) {
  table_format(*table.boxes, placing.box_format.value());
  return {DType::float64, box_table_shape(table, placing)};
}

Tensor boxes_of_table(const Tensor& table, const Placing& placing) {
  const BoxNotes& notes = *table.spec().boxes;
  const BoxFormat wanted = placing.box_format.value();
  const BoxFormat own = table_format(notes, wanted);
  const Lines names = notes.columns.contains("x") ? Lines{"x", "y", "w", "h"} : box_column_names(own);
  TensorBuilder boxes(box_table_spec(table.spec(), placing), placing.input);
  const Index width = boxes.dims()[1];
  for (Index row = 0; row < table.dims()[0]; ++row) {
    std::array<double, 4> numbers{};
    for (std::size_t i = 0; i < numbers.size(); ++i)
      numbers[i] = table.flat_at(row * table.dims()[1] + notes.columns.at(names[i])).to_double();
    if (own != wanted) numbers = box_numbers(wanted, box_corners(own, numbers));
    if (width == 5) write_value(boxes, row * width, parse_real(notes.images[row]).value_or(NAN));
    write_values(boxes, {(row + 1) * width - 4, 4}, numbers.data());
  }
  return with_notes(boxes.finish(), {notes.labels, notes.scores});
}

BoxNotes with_images_numbered(BoxNotes notes, const FileNames& files, Index images) {
  const auto other = std::ranges::adjacent_find(notes.images, std::not_equal_to());
  const bool are_numbers = std::ranges::all_of(
      notes.images, [](const std::string& name) { return parse_integer(name).has_value(); });
  if (notes.images.empty() || (images == 1 && !files && other == notes.images.end())) return notes;
  if (images == 1 && (!files || (are_numbers && !are_numbered(files))) && other != notes.images.end())
    refuse("boxes", "the table has boxes for the images {} and {}, and the step has one image",
           excerpt(other[0]), excerpt(other[1]));
  if (are_numbers && !are_numbered(files)) return notes;
  std::ranges::transform(positions_of_names(notes.images, are_numbers, files, "boxes"), notes.images.begin(),
                         [](Index position) { return std::to_string(position); });
  return notes;
}

Tensor with_scores_set_apart(const Tensor& rows) {
  if (rows.rank() != 2 || rows.size() == 0 || (rows.dims()[1] != 5 && rows.dims()[1] != 6) ||
      (rows.spec().boxes && !rows.spec().boxes->columns.empty()))
    return rows;
  const Index count = rows.dims()[0];
  const auto column = [&](Index i) { return read_operands(rows, {i, count, rows.dims()[1]}); };
  BoxNotes notes = rows.spec().boxes ? *rows.spec().boxes : BoxNotes();
  notes.scores = column(4);
  const bool has_classes = rows.dims()[1] == 6;
  // Five numbers may also be an image's index and a box in fractions.
  const bool may_name_images = std::ranges::all_of(column(0), is_whole) && std::ranges::max(column(2)) <= 2;
  if (!std::ranges::all_of(notes.scores, [](double score) { return score >= 0 && score <= 1; }) ||
      (has_classes ? !std::ranges::all_of(column(5), is_whole) : may_name_images))
    return rows;
  if (has_classes && notes.labels.empty()) {
    for (const double number : column(5)) notes.labels.push_back(fmt::format("class {}", number));
  }
  TensorBuilder boxes({rows.dtype(), Shape({count, 4})}, "boxes");
  for (Index row = 0; row < count; ++row)
    std::copy_n(rows.bytes(row * rows.dims()[1]), 4 * size_of(rows.dtype()), boxes.bytes(4 * row));
  return with_notes(boxes.finish(), std::move(notes));
}

Tensor with_notes_of(const Tensor& places, Index count, const Tensor& from,
                     const std::function<Index(Index)>& source_of) {
  const BoxNotes* old = from.spec().boxes.get();
  if (!old || !old->columns.empty()) return places;
  BoxNotes notes;
  for (Index i = 0; i < count; ++i) {
    const Index source = source_of(i);
    if (!old->labels.empty()) notes.labels.push_back(source < 0 ? "" : old->labels[source]);
    if (!old->scores.empty()) notes.scores.push_back(source < 0 ? NAN : old->scores[source]);
  }
  return with_notes(places, std::move(notes));
}

}  // namespace fovea
