#include "core/placement/locations.h"

#include <fmt/format.h>
#include <cstring>
#include <unordered_map>
#include "core/base/error.h"
#include "core/io/csv_writer.h"
#include "core/io/streams.h"
#include "core/io/tensor_writer.h"
#include "core/placement/box_rows.h"
#include "core/placement/image_names.h"
#include "core/tensor/rearrange.h"

namespace fovea {
namespace {

// Named columns count only for pairs.
TableColumns table_of(const Spec& stored, const Placing& placing) {
  return placing.is_pair() ? stored.table : TableColumns();
}

// The axes that count places, in the order that they are stored; nothing if the last axes hold no place.
std::optional<Dims> counting_dims(const Spec& stored, const Placing& placing) {
  const TableColumns table = table_of(stored, placing);
  const Dims& dims = stored.shape.dims();
  if (!table) {
    // A place with axes of its own may also lie flat, as a theta does in a table.
    if (!dims.empty() && dims.back() == placing.width()) return Dims(dims.begin(), dims.end() - 1);
    const auto own = std::min(std::ssize(dims), std::ssize(placing.place_dims));
    if (Dims(dims.end() - own, dims.end()) != placing.place_dims) return std::nullopt;
    return Dims(dims.begin(), dims.end() - own);
  }
  if (table.images < 0)
    refuse("offsets",
           "the table's rows must go in order, by image or by step, with equally many for each image and a "
           "column named image to say which");
  const Index rows = stored.shape[0];
  if (table.images == 0 || table.one_each) return Dims{rows};
  return table.steps_first ? Dims{rows / table.images, table.images}
                           : Dims{table.images, rows / table.images};
}

Dims followed_by(Dims dims, const Dims& more) {
  dims.insert(dims.end(), more.begin(), more.end());
  return dims;
}

std::string shape_text(std::string_view counting, const Placing& placing) {
  return fmt::format("[{},{}]", counting, fmt::join(placing.place_dims, ","));
}

// Where each number of each place is in the stored tensor. The last axis runs through one place.
struct StoredPlaces {
  Index first = 0;
  Dims dims;
  Dims strides;

  Dims dims_as(const Placing& placing) const {
    return followed_by({dims.begin(), dims.end() - 1}, placing.place_dims);
  }
};

// Nothing for a tensor that holds no places, which the op's own rule then refuses.
std::optional<StoredPlaces> find_places(const Spec& stored, const Reading& reading, const Placing& placing) {
  const PathAxes axes = reading.settled_by(stored).axes;
  const std::optional<Dims> counting = counting_dims(stored, placing);
  if (axes != PathAxes::by_image && (!counting || counting->size() != (axes == PathAxes::by_step ? 2 : 1)))
    refuse(placing.input, "has shape {}, which cannot be read as {}", index_text(stored.shape.dims()),
           shape_text(axes == PathAxes::by_step ? "T,N" : "T", placing));
  if (!counting) return std::nullopt;

  const TableColumns table = table_of(stored, placing);
  StoredPlaces found{0, followed_by(*counting, {placing.width()}),
                     strides_of(followed_by(*counting, {table ? stored.shape[1] : placing.width()}))};
  if (placing.is_pair()) {
    std::array<Index, 2> columns = {table ? std::min(table.y, table.x) : 0,
                                    table ? std::max(table.y, table.x) : 1};
    if (reading.settled_by(stored).is_x_first(placing) != Reading().is_x_first(placing))
      std::swap(columns[0], columns[1]);
    found.first = columns[0];
    found.strides.back() = columns[1] - columns[0];
  }
  if (axes == PathAxes::by_step) {
    std::swap(found.dims[0], found.dims[1]);
    std::swap(found.strides[0], found.strides[1]);
  } else if (axes == PathAxes::shared) {
    found.dims.insert(found.dims.begin(), placing.in.images);
    found.strides.insert(found.strides.begin(), 0);
  }
  return found;
}

}  // namespace

Reading Reading::settled_by(const Spec& stored) const {
  const TableColumns& table = stored.table;
  if (!table) return *this;
  const PathAxes numbered = table.steps_first ? PathAxes::by_step : PathAxes::by_image;
  return {table.images == 0 ? axes : numbered, x_first.value_or(table.x < table.y), ignores_names};
}

Dims positions_in_batch(const Spec& stored, const Reading& reading, const Spec& data,
                        const Placing& placing) {
  if (is_box_table(stored, placing)) with_images_numbered(*stored.boxes, data.files, placing.in.images);
  const TableColumns table = table_of(stored, placing);
  if (!table.names || reading.ignores_names) return {};
  if (table.names_are_numbers && !are_numbered(data.files)) return {};
  Dims order = positions_of_names(*table.names, table.names_are_numbers, data.files, "offsets");
  const Lines& files = *data.files;
  std::vector<bool> taken(files.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (taken[order[i]])
      refuse("offsets", "the name {} does not tell one image from the others; number the images instead",
             excerpt((*table.names)[i]));
    taken[order[i]] = true;
  }
  if (const auto lacking = std::find(taken.begin(), taken.end(), false); lacking != taken.end())
    refuse("offsets", "the table has no row for {}", excerpt(files[lacking - taken.begin()]));
  return order;
}

Tensor in_batch_order(const Tensor& stored, const Reading& reading, const Spec& data,
                      const Placing& placing) {
  if (is_box_table(stored.spec(), placing))
    return with_notes(stored, with_images_numbered(*stored.spec().boxes, data.files, placing.in.images));
  const Dims places = positions_in_batch(stored.spec(), reading, data, placing);
  if (std::ranges::is_sorted(places)) return stored;
  Spec spec = stored.spec();
  spec.table.names = data.files;
  spec.table.names_are_numbers = false;
  TensorBuilder ordered(spec, "offsets");
  const Index rows = stored.dims()[0];
  const Index width = stored.dims()[1];
  const Index next_image = spec.table.steps_first ? 1 : rows / spec.table.images;
  for (Index row = 0; row < rows; ++row) {
    const Index image = row / next_image % spec.table.images;
    std::memcpy(ordered.bytes((row + (places[image] - image) * next_image) * width),
                stored.bytes(row * width), width * size_of(spec.dtype));
  }
  return ordered.finish();
}

std::vector<PathAxes> possible_axes(const Spec& stored, const Placing& placing) {
  const Index images = placing.in.images;
  if (is_box_table(stored, placing))
    return possible_axes({.shape = box_table_shape(stored, placing)}, placing);
  if (placing.box_format && stored.shape.rank() == 2 && stored.shape[1] == 5) return {PathAxes::by_image};
  if (const TableColumns table = table_of(stored, placing); table.images != 0) {
    if (table.images != images) return {};
    return {Reading().settled_by(stored).axes};
  }
  const std::optional<Dims> counting = counting_dims(stored, placing);
  if (!counting || counting->size() > 2) return {};
  const Dims& dims = *counting;
  if (images == 1 && (dims.size() < 2 || dims[0] == 1)) return {PathAxes::by_image};
  std::vector<PathAxes> possible;
  if (!dims.empty() && dims[0] == images) possible.push_back(PathAxes::by_image);
  if (dims.size() == 2 && dims[1] == images) possible.push_back(PathAxes::by_step);
  if (dims.size() == 1) possible.push_back(PathAxes::shared);
  return possible;
}

std::string axes_text(PathAxes axes, const Spec& stored, const Placing& placing) {
  if (axes == PathAxes::by_step) return shape_text("T,N", placing);
  if (axes == PathAxes::shared) return shape_text("T", placing) + " for all";
  if (stored.shape.rank() == std::ssize(placing.place_dims) + 2 ||
      (stored.table.images != 0 && !stored.table.one_each))
    return shape_text("N,T", placing);
  return placing.in.images == 1 ? shape_text("T", placing) : shape_text("N", placing) + ", one each";
}

Spec places_spec(const Spec& stored, const Reading& reading, const Placing& placing) {
  if (is_box_table(stored, placing)) return places_spec(box_table_spec(stored, placing), reading, placing);
  const std::optional<StoredPlaces> found = find_places(stored, reading, placing);
  if (!found || (found->dims_as(placing) == stored.shape.dims() && !stored.table)) return stored;
  return {stored.dtype, Shape(found->dims_as(placing))};
}

Tensor read_places(const Tensor& stored, const Reading& reading, const Placing& placing) {
  if (is_box_table(stored.spec(), placing))
    return read_places(boxes_of_table(stored, placing), reading, placing);
  const std::optional<StoredPlaces> found = find_places(stored.spec(), reading, placing);
  if (!found) return stored;
  const Dims dims = found->dims_as(placing);
  if (found->first == 0 && found->strides == strides_of(found->dims) && dims == stored.dims() &&
      !stored.spec().table)
    return stored;
  TensorBuilder copy({stored.dtype(), Shape(dims)}, placing.input);
  if (copy.size() > 0)
    gather(stored.view({1}, found->first), strided_map(found->dims, found->strides), copy, {});
  return with_notes_of(copy.finish(), element_count(dims) / placing.width(), stored, [&](Index place) {
    const Dims at = unflatten(found->dims, place * placing.width());
    return std::inner_product(at.begin(), at.end(), found->strides.begin(), Index{0}) / placing.width();
  });
}

Tensor read_places(const Tensor& stored, const Reading& reading, const Signature& signature) {
  const Placing placing = placing_of(signature);
  return read_places(in_batch_order(stored, reading, signature.spec(signature.op->main_input()), placing),
                     reading, placing);
}

Tensor stored_form(const Tensor& places, const Reading& reading, const Placing& placing, Index image) {
  const Index steps = places.size() / placing.width() / std::max<Index>(1, placing.in.images);
  if (reading.axes == PathAxes::shared)
    return read_places(
        with_notes_of(places.view(followed_by({steps}, placing.place_dims), image * steps * placing.width()),
                      steps, places, [&](Index i) { return image * steps + i; }),
        {.x_first = reading.x_first}, placing);
  // Swapping two axes or two columns undoes itself.
  return read_places(
      reading.axes == PathAxes::by_step
          ? with_notes_of(places.view(followed_by({placing.in.images, steps}, placing.place_dims)),
                          placing.in.images * steps, places, std::identity())
          : places,
      reading, placing);
}

void save_locations(const Tensor& stored, const Reading& reading, const Placing& placing,
                    const std::filesystem::path& path, const Context& context) {
  const Reading settled = reading.settled_by(stored.spec());
  const Tensor places = stored_form(read_places(stored, reading, placing), settled, placing, 0);
  if (extension_of(path) == ".npy") return save_tensor(places, path, {}, context);
  if (extension_of(path) != ".csv") refuse(path.string(), "the name must end in .npy or .csv");

  const Dims& dims = places.dims();
  const bool numbered = places.rank() == std::ssize(placing.place_dims) + 2 &&
                        (placing.in.images > 1 || std::min(dims[0], dims[1]) == 1);
  const bool by_step = settled.axes == PathAxes::by_step;
  AtomicFile file(path, context);
  if (numbered) file.write(by_step || dims[0] != placing.in.images ? "step,image," : "image,step,");
  file.write(placing.is_pair() ? (settled.is_x_first(placing) ? "x,y" : "y,x") : join(placing.columns, ","));
  const BoxNotes notes = places.spec().boxes ? *places.spec().boxes : BoxNotes();
  file.write(std::string(notes.scores.empty() ? "" : ",score") + (notes.labels.empty() ? "" : ",label"));
  const Index width = placing.width();
  context.in_order().for_chunks(places.size(), kChunkElements, [&](Range cells) {
    for (Index i = cells.start; i < cells.stop; ++i) {
      file.write(i % width == 0 ? "\n" : ",");
      if (numbered && i % width == 0)
        file.write(fmt::format("{},{},", i / width / dims[1], i / width % dims[1]));
      file.write(csv_cell(places.flat_at(i)));
      if (i % width != width - 1) continue;
      if (!notes.scores.empty())
        file.write("," + csv_cell(Scalar::rounded(DType::float64, notes.scores[i / width])));
      if (!notes.labels.empty()) file.write("," + csv_text_cell(notes.labels[i / width]));
    }
  });
  file.write("\n");
  file.commit();
}

}  // namespace fovea
