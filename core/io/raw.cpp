#include "core/io/raw.h"

#include "core/base/error.h"
#include "core/io/stored_array.h"
#include "core/op/param.h"

namespace fovea {
namespace {

// With 1 for the free dimension.
StoredArray least_raw_array(const RawLayout& layout) {
  StoredArray array{layout.dtype, layout.dims, layout.big_endian};
  std::ranges::replace(array.dims, kFree, 1);
  return array;
}

}  // namespace

RawLayout RawLayout::parse(std::string_view dtype, std::string_view shape, std::string_view offset,
                           bool big_endian) {
  const auto integers = [](const Param& param, std::string_view text) {
    return param.parse_integers(text, Unknowns::refused);
  };
  RawLayout layout{static_cast<DType>(
                       integers(dtype_param("raw-dtype", {kAllDTypes.begin(), kAllDTypes.end()}), dtype)[0]),
                   integers({.name = "raw-shape", .kind = ParamKind::free_dims, .min = 0},
                            replace_all(replace_all(std::string(shape), "×", ","), "x", ",")),
                   integers({.name = "raw-offset", .min = 0}, offset)[0], big_endian};
  if (std::ranges::count(layout.dims, kFree) > 1)
    refuse("raw-shape", "got '{}'; only one axis may be -1", shape);
  return layout;
}

std::optional<Dims> RawLayout::dims_in(Index file_bytes) const {
  const Index held = file_bytes - offset;
  const double least = least_raw_array(*this).bytes();
  if (least > static_cast<double>(held)) return std::nullopt;
  const auto unit = static_cast<Index>(least);
  Dims full = dims;
  const auto free = std::ranges::find(full, kFree);
  if (free == full.end() || unit == 0)
    return unit == held && free == full.end() ? std::optional(full) : std::nullopt;
  *free = held / unit;
  return held % unit == 0 ? std::optional(full) : std::nullopt;
}

Tensor read_raw(const std::filesystem::path& path, const RawLayout& layout, const Context& context) {
  FileSource source(path);
  const std::optional<Dims> dims = layout.dims_in(source.remaining());
  if (!dims) {
    fail("{} needs {}{:.0f} bytes, and the file has {}{}", spec_text({layout.dtype, Shape(layout.dims)}),
         std::ranges::count(layout.dims, kFree) > 0 ? "a multiple of " : "", least_raw_array(layout).bytes(),
         std::max<Index>(0, source.remaining() - layout.offset),
         layout.offset > 0 ? " after the offset" : "");
  }
  source.skip(layout.offset);
  return read_stored_array(source, {layout.dtype, *dims, layout.big_endian}, context);
}

}  // namespace fovea
