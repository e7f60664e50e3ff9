#include "core/ops/glimpse/locations.h"

#include <cstring>
#include <unordered_map>
#include "core/base/error.h"
#include "core/io/csv_writer.h"
#include "core/io/tensor_writer.h"
#include "core/op/run.h"
#include "core/tensor/rearrange.h"

namespace fovea {
namespace {

// The shape of the pairs, in the order that they are stored.
Dims pair_dims(const Spec& stored) {
  const TableColumns& table = stored.table;
  if (!table) return stored.shape.dims();
  if (table.images < 0)
    refuse("offsets",
           "the table's rows must go in order, by image or by step, with equally many for each image and a "
           "column named image to say which");
  const Index rows = stored.shape[0];
  if (table.images == 0 || table.one_each) return {rows, 2};
  return table.steps_first ? Dims{rows / table.images, table.images, 2}
                           : Dims{table.images, rows / table.images, 2};
}

std::string_view stem_of(std::string_view name) { return name.substr(0, name.rfind('.')); }

// "139" for 000139.jpg; empty for a name that is no number.
std::string_view number_in_name(std::string_view name) {
  const std::string_view stem = stem_of(name);
  if (stem.empty() || stem.find_first_not_of("0123456789") != std::string_view::npos) return {};
  return stem.substr(std::min(stem.find_first_not_of('0'), stem.size() - 1));
}

Tensor strided_copy(const Tensor& tensor, Index first, const Dims& dims, const Dims& strides) {
  if (first == 0 && strides == strides_of(dims) && dims == tensor.dims() && !tensor.spec().table)
    return tensor;
  TensorBuilder copy({tensor.dtype(), Shape(dims)}, "offsets");
  if (copy.size() > 0) gather(tensor.view({1}, first), strided_map(dims, strides), copy, {});
  return copy.finish();
}

// From [T,N,2] to [N,T,2] and back, or from one path to that path for each image.
void reorder_path_axes(PathAxes axes, Index images, Dims& dims, Dims& strides) {
  if (axes == PathAxes::by_image) return;
  if (dims.size() != (axes == PathAxes::by_step ? 3 : 2) || dims.back() != 2)
    refuse("offsets", "has shape {}, which cannot be read as {}", index_text(dims),
           axes == PathAxes::by_step ? "[T,N,2]" : "[T,2]");
  if (axes == PathAxes::by_step) {
    std::swap(dims[0], dims[1]);
    std::swap(strides[0], strides[1]);
  } else {
    dims.insert(dims.begin(), images);
    strides.insert(strides.begin(), 0);
  }
}

}  // namespace

Reading Reading::settled_by(const Spec& stored) const {
  const TableColumns& table = stored.table;
  if (!table) return *this;
  const PathAxes numbered = table.steps_first ? PathAxes::by_step : PathAxes::by_image;
  return {table.images == 0 ? axes : numbered, x_first.value_or(table.x < table.y), ignores_names};
}

GlimpseGeometry geometry_on(const Op& op, const Arguments& arguments, const Spec& data) {
  Specs specs(op.inputs.size(), Spec{});
  specs[op.input_with(InputRole::data)] = data;
  Signature signature = infer(op, specs, arguments);
  signature.specs[op.input_with(InputRole::offsets)] = Spec{.shape = Shape({2})};
  return op.windows(signature);
}

Dims places_in_batch(const Spec& stored, const Reading& reading, const Spec& data) {
  const TableColumns& table = stored.table;
  if (!table.names || reading.ignores_names) return {};
  const auto is_numbered = [](const std::string& file) { return !number_in_name(file).empty(); };
  if (table.names_are_numbers && (!data.files || !std::ranges::all_of(*data.files, is_numbered))) return {};
  if (!data.files)
    refuse("offsets",
           "the table names {}, and the images have no file names to match; open them as files or a folder, "
           "or number them from 0 in the table",
           excerpt(table.names->front()));
  const Lines& files = *data.files;
  constexpr Index kSeveral = -1;
  std::unordered_map<std::string_view, Index> places;
  for (Index i = 0; i < std::ssize(files); ++i) {
    const std::string_view file = files[i];
    for (const std::string_view key :
         {file, table.names_are_numbers ? number_in_name(file) : stem_of(file)}) {
      if (const auto place = places.emplace(key, i).first; place->second != i) place->second = kSeveral;
    }
  }
  Dims order;
  std::vector<bool> taken(files.size());
  for (const std::string_view path : *table.names) {
    const std::string_view name = path.substr(path.find_last_of("/\\") + 1);
    const auto place = places.find(places.contains(name) ? name : stem_of(name));
    if (place == places.end())
      refuse("offsets", "the table names {}, and the images have no such file; their first is {}",
             excerpt(path), excerpt(files.front()));
    if (place->second == kSeveral || taken[place->second])
      refuse("offsets", "the name {} does not tell one image from the others; number the images instead",
             excerpt(name));
    taken[order.emplace_back(place->second)] = true;
  }
  if (const auto lacking = std::find(taken.begin(), taken.end(), false); lacking != taken.end())
    refuse("offsets", "the table has no row for {}", excerpt(files[lacking - taken.begin()]));
  return order;
}

Tensor in_batch_order(const Tensor& stored, const Reading& reading, const Spec& data) {
  const Dims places = places_in_batch(stored.spec(), reading, data);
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

std::vector<PathAxes> possible_axes(const Spec& stored, Index images) {
  if (stored.table.images != 0) {
    if (stored.table.images != images) return {};
    return {Reading().settled_by(stored).axes};
  }
  const Dims dims = pair_dims(stored);
  std::vector<PathAxes> possible;
  if (dims.empty() || dims.size() > 3 || dims.back() != 2) return possible;
  if (images == 1 && (dims.size() < 3 || dims[0] == 1)) return {PathAxes::by_image};
  if (dims.size() > 1 && dims[0] == images) possible.push_back(PathAxes::by_image);
  if (dims.size() == 3 && dims[1] == images) possible.push_back(PathAxes::by_step);
  if (dims.size() == 2) possible.push_back(PathAxes::shared);
  return possible;
}

std::string axes_text(PathAxes axes, const Spec& stored, Index images) {
  if (axes == PathAxes::by_step) return "[T,N,2]";
  if (axes == PathAxes::shared) return "[T,2] for all";
  if (stored.shape.rank() == 3 || (stored.table.images != 0 && !stored.table.one_each)) return "[N,T,2]";
  return images == 1 ? "[T,2]" : "[N,2], one each";
}

Spec offsets_spec(const Spec& stored, const Reading& reading, const GlimpseGeometry& geometry) {
  Dims dims = pair_dims(stored);
  Dims strides = strides_of(dims);
  reorder_path_axes(reading.settled_by(stored).axes, geometry.in.images, dims, strides);
  return dims == stored.shape.dims() && !stored.table ? stored : Spec{stored.dtype, Shape(dims)};
}

Tensor offsets_from(const Tensor& stored, const Reading& reading, const GlimpseGeometry& geometry) {
  const Reading settled = reading.settled_by(stored.spec());
  const TableColumns& table = stored.spec().table;
  Dims dims = pair_dims(stored.spec());
  if (dims.empty() || dims.back() != 2) return stored;
  Dims rows = dims;
  if (table) rows.back() = stored.dims()[1];
  Dims strides = strides_of(rows);
  std::array<Index, 2> columns = {table ? std::min(table.y, table.x) : 0,
                                  table ? std::max(table.y, table.x) : 1};
  if (settled.is_x_first(geometry.coordinates) != Reading().is_x_first(geometry.coordinates))
    std::swap(columns[0], columns[1]);
  strides.back() = columns[1] - columns[0];
  reorder_path_axes(settled.axes, geometry.in.images, dims, strides);
  return strided_copy(stored, columns[0], dims, strides);
}

Tensor stored_form(const Tensor& offsets, const Reading& reading, const GlimpseGeometry& geometry,
                   Index image) {
  const Index steps = offsets.size() / 2 / std::max<Index>(1, geometry.in.images);
  if (reading.axes == PathAxes::shared)
    return offsets_from(offsets.view({steps, 2}, image * steps * 2), {.x_first = reading.x_first}, geometry);
  // Swapping two axes or two columns undoes itself.
  return offsets_from(
      reading.axes == PathAxes::by_step ? offsets.view({geometry.in.images, steps, 2}) : offsets, reading,
      geometry);
}

void save_locations(const Tensor& stored, const Reading& reading, const GlimpseGeometry& geometry,
                    const std::filesystem::path& path, const Context& context) {
  const Reading settled = reading.settled_by(stored.spec());
  const Tensor pairs = stored_form(offsets_from(stored, reading, geometry), settled, geometry, 0);
  if (extension_of(path) == ".npy") return save_tensor(pairs, path, {}, context);
  if (extension_of(path) != ".csv") refuse(path.string(), "the name must end in .npy or .csv");
  const bool numbered =
      pairs.rank() == 3 && (geometry.in.images > 1 || std::min(pairs.dims()[0], pairs.dims()[1]) == 1);
  const bool by_step = settled.axes == PathAxes::by_step;
  AtomicFile file(path, context);
  if (numbered) file.write(by_step || pairs.dims()[0] != geometry.in.images ? "step,image," : "image,step,");
  file.write(settled.is_x_first(geometry.coordinates) ? "x,y\n" : "y,x\n");
  context.in_order().for_chunks(pairs.size() / 2, kChunkElements, [&](Range rows) {
    for (Index row = rows.start; row < rows.stop; ++row) {
      if (numbered) file.write(fmt::format("{},{},", row / pairs.dims()[1], row % pairs.dims()[1]));
      file.write(csv_cell(pairs.flat_at(2 * row)) + "," + csv_cell(pairs.flat_at(2 * row + 1)) + "\n");
    }
  });
  file.commit();
}

}  // namespace fovea
