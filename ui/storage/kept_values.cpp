#include "ui/storage/kept_values.h"

#include <fmt/format.h>
#include <QByteArray>
#include <cfloat>
#include <cstring>

#include <cmath>
#include "core/io/box_names.h"
#include "core/io/literal.h"
#include "core/io/reading.h"
#include "core/tensor/values.h"
#include "ui/storage/saved_names.h"

namespace fovea::ui {
namespace {

Tensor values_of_lists(const std::string& text, DType dtype) {
  const Choices rounding = {{"large_integers", is_floating(dtype) ? "round" : "exact"}};
  return cast(parse_printed_lists(text, with_reading({}, {{}, rounding})), dtype);
}

std::optional<std::string> exact_lists(const Tensor& tensor) {
  constexpr Index kMostListed = 1024;
  if (tensor.size() == 0 || tensor.size() > kMostListed || tensor.dtype() == DType::boolean)
    return std::nullopt;
  const std::string text = literal_text(tensor, ", ");
  const bool exact =
      std::memcmp(values_of_lists(text, tensor.dtype()).bytes(), tensor.bytes(), tensor.byte_size()) == 0;
  return exact ? std::optional(text) : std::nullopt;
}

TableColumns read_table_columns(const Field& field, const Dims& dims) {
  if (!field) return {};
  if (dims.size() != 2) field.reject("left out of anything but a table");
  TableColumns table{field["y"].integer(0, dims[1] - 1), field["x"].integer(0, dims[1] - 1),
                     field["images"].integer(-1, dims[0], 0), field["steps_first"].flag(),
                     field["one_each"].flag()};
  Lines names;
  for (const Field& name : field["names"].items()) names.push_back(name.bytes());
  if (table.y == table.x || (table.images > 0 && dims[0] % table.images != 0) ||
      (!names.empty() && std::ssize(names) != table.images) ||
      (table.one_each && (table.images != dims[0] || table.steps_first)))
    field.reject("true to the table's shape");
  if (!names.empty()) table.names = std::make_shared<Lines>(std::move(names));
  table.names_are_numbers = table.names && field["names_are_numbers"].flag();
  return table;
}

WrittenJson box_notes_json(const BoxNotes& notes) {
  WrittenJson json = WrittenJson::object();
  for (const std::string& label : notes.labels) json["labels"].push_back(bytes_json(label));
  // JSON has no NaN.
  for (const double score : notes.scores)
    json["scores"].push_back(Scalar::rounded(DType::float64, score).text());
  for (const std::string& image : notes.images) json["images"].push_back(bytes_json(image));
  if (!notes.columns.empty()) json["columns"] = notes.columns;
  if (!notes.hints.empty()) json["hints"] = notes.hints;
  return json;
}

}  // namespace

std::shared_ptr<const BoxNotes> read_box_notes(const Field& field, const Dims& dims) {
  if (!field) return nullptr;
  if (dims.empty()) field.reject("left out of a scalar");
  const auto notes = std::make_shared<BoxNotes>();
  for (const Field& label : field["labels"].items()) notes->labels.push_back(label.bytes());
  for (const Field& score : field["scores"].items())
    notes->scores.push_back(parse_real(score.text()).value_or(NAN));
  for (const Field& image : field["images"].items()) notes->images.push_back(image.bytes());
  for (const Field& hint : field["hints"].items()) notes->hints.push_back(hint.text());
  Lines names;
  for (const auto& [name, column] : field["columns"].members())
    notes->columns[names.emplace_back(name)] = column.integer(0, dims.back() - 1);
  const std::map<std::string, std::size_t> meant = box_number_names(names);
  if (!names.empty() &&
      (dims.size() != 2 ||
       !std::ranges::equal(meant, names, {}, &std::pair<const std::string, std::size_t>::first)))
    field["columns"].reject("the four numbers of a table's boxes");
  // A theta has two axes of its own.
  const bool has_thetas = dims.size() > 1 && dims.back() == 3 && names.empty();
  const auto count =
      static_cast<std::size_t>(element_count({dims.begin(), dims.end() - (has_thetas ? 2 : 1)}));
  for (const std::size_t size : {notes->labels.size(), notes->scores.size(), notes->images.size()}) {
    if (size != 0 && size != count)
      field.reject(fmt::format("one label and score for each of the {} boxes", count));
  }
  return notes;
}

std::string dims_text(const Dims& dims) { return fmt::to_string(fmt::join(dims, ",")); }

DType read_dtype(const Field& field) {
  Lines names;
  for (const DType dtype : kAllDTypes) names.push_back(name_of(dtype));
  return field.word<DType>(names);
}

WrittenJson kept_values_json(const Tensor& tensor) {
  const Spec& spec = tensor.spec();
  WrittenJson json = {{"dtype", name_of(spec.dtype)}, {"shape", dims_text(tensor.dims())}};
  if (spec.axes != ImageAxes::unknown) json["axes"] = saved_names::kImageAxes[static_cast<int>(spec.axes)];
  if (const TableColumns& table = spec.table)
    json["columns"] = {{"y", table.y},
                       {"x", table.x},
                       {"images", table.images},
                       {"steps_first", table.steps_first},
                       {"one_each", table.one_each}};
  for (const std::string& name : spec.table.names ? *spec.table.names : Lines())
    json["columns"]["names"].push_back(bytes_json(name));
  if (spec.table.names_are_numbers) json["columns"]["names_are_numbers"] = true;
  if (spec.boxes) json["boxes"] = box_notes_json(*spec.boxes);
  if (const std::optional<std::string> lists = exact_lists(tensor)) {
    json["values"] = *lists;
  } else {
    json["base64"] =
        QByteArray::fromRawData(reinterpret_cast<const char*>(tensor.bytes()), tensor.byte_size())
            .toBase64()
            .toStdString();
  }
  return json;
}

Tensor read_kept_values(const Field& field) {
  const Dims dims = field["shape"].dims();
  Spec spec{read_dtype(field["dtype"]), Shape(dims),
            field["axes"].word<ImageAxes>(saved_names::kImageAxes, ImageAxes::unknown),
            read_table_columns(field["columns"], dims)};
  if (spec.axes != ImageAxes::unknown && dims.size() < 3) field["axes"].reject("left out below rank 3");
  require_allocatable(spec, "a kept tensor");
  spec.boxes = read_box_notes(field["boxes"], dims);
  const Index bytes = element_count(dims) * size_of(spec.dtype);
  QByteArray values;
  if (field["values"]) {
    const Tensor listed = values_of_lists(field["values"].text(), spec.dtype);
    if (listed.dims() != dims) field["values"].reject("of shape " + spec.shape.text());
    values = QByteArray(reinterpret_cast<const char*>(listed.bytes()), bytes);
  } else {
    const auto decoded = QByteArray::fromBase64Encoding(QByteArray::fromStdString(field["base64"].text()),
                                                        QByteArray::AbortOnBase64DecodingErrors);
    const bool sound = decoded && (spec.dtype != DType::boolean ||
                                   std::ranges::all_of(*decoded, [](unsigned char c) { return c <= 1; }));
    if (!sound || decoded.decoded.size() != bytes)
      field["base64"].reject(fmt::format("the {} bytes of {}", bytes, spec_text(spec)));
    values = *decoded;
  }
  TensorBuilder tensor(spec, "a kept tensor");
  std::memcpy(tensor.bytes(), values.constData(), bytes);
  return tensor.finish();
}

}  // namespace fovea::ui
