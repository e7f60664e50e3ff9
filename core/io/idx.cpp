#include "core/io/idx.h"

#include <map>

#include "core/base/error.h"
#include "core/io/format.h"
#include "core/io/stored_array.h"

namespace fovea {
namespace {

const std::map<char, DType>& idx_types() {
  static const std::map<char, DType> kTypes = {{0x08, DType::uint8},   {0x09, DType::int8},
                                               {0x0b, DType::int16},   {0x0c, DType::int32},
                                               {0x0d, DType::float32}, {0x0e, DType::float64}};
  return kTypes;
}

}  // namespace

bool starts_like_idx(std::string_view head) {
  return head.size() >= 4 && head[0] == 0 && head[1] == 0 && idx_types().contains(head[2]) && head[3] >= 1 &&
         head[3] <= kMaxRank;
}

Tensor read_idx(ByteSource& source, const Context& context) {
  const std::string start = source.read_text(4);
  if (!starts_like_idx(start)) fail("it is not an IDX file");
  StoredArray array{.dtype = idx_types().at(start[2]), .big_endian = true};
  for (int axis = 0; axis < start[3]; ++axis)
    array.dims.push_back(__builtin_bswap32(source.read_value<std::uint32_t>()));
  return read_stored_array(source, array, context);
}

Format idx_format() {
  return {.name = "IDX",
          .recognises = starts_like_idx,
          .open = single_entry([](const std::filesystem::path& path, const Context& context) {
            FileSource source(path);
            Tensor tensor = read_idx(source, context);
            if (source.remaining() > 0)
              fail("it has {} bytes more than its IDX header's {}", source.remaining(),
                   spec_text(tensor.spec()));
            return tensor;
          }),
          .is_easily_mistaken = true};
}

}  // namespace fovea
