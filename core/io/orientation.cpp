#include "core/io/orientation.h"

#include "core/tensor/rearrange.h"

namespace fovea {

int exif_orientation(std::string_view exif) {
  constexpr std::size_t kOrientationTag = 0x112;
  constexpr std::size_t kEntryBytes = 12;
  if (exif.starts_with("Exif") && exif.size() > 6) exif.remove_prefix(6);
  const auto number = [&](std::size_t at, std::size_t bytes) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < bytes && at + bytes <= exif.size(); ++i)
      value = value << 8 | static_cast<unsigned char>(exif[at + (exif[0] == 'M' ? i : bytes - 1 - i)]);
    return value;
  };
  const std::size_t directory = number(4, 4);
  for (std::size_t i = 0; i < number(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + i * kEntryBytes;
    const std::size_t value = number(entry + 8, 2);
    if (number(entry, 2) == kOrientationTag && value >= 1 && value <= 8) return static_cast<int>(value);
  }
  return 1;
}

Tensor turned_upright(const Tensor& stored, int orientation, const Context& context) {
  if (orientation <= 1) return stored;
  Dims dims = stored.dims();
  Dims strides = strides_of(dims);
  Index corner = 0;
  for (const int axis : {1, 2}) {
    const std::string_view mirroring = axis == 1 ? "3467" : "2378";
    if (mirroring.find(static_cast<char>('0' + orientation)) == std::string_view::npos) continue;
    corner += (dims[axis] - 1) * strides[axis];
    strides[axis] = -strides[axis];
  }
  if (swaps_sides(orientation)) {
    std::swap(dims[1], dims[2]);
    std::swap(strides[1], strides[2]);
  }
  Spec spec = stored.spec();
  spec.shape = Shape(dims);
  TensorBuilder upright(spec, "its size");
  gather(stored.view({1}, corner), strided_map(dims, strides), upright, context);
  return upright.finish();
}

}  // namespace fovea
