#include "core/io/stored_array.h"

#include <bit>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/tensor/rearrange.h"

namespace fovea {

static_assert(std::endian::native == std::endian::little);

double StoredArray::bytes() const {
  double total = size_of(dtype);
  for (const Index dim : dims) total *= static_cast<double>(dim);
  return total;
}

Tensor read_stored_array(ByteSource& source, const StoredArray& array, const Context& context) {
  if (array.dims.size() > kMaxRank) fail("it has rank {}; the most is {}", array.dims.size(), kMaxRank);
  const Spec spec = array.spec();
  const int width = size_of(array.dtype);
  const double needed = array.bytes();
  if (needed > static_cast<double>(source.remaining())) {
    fail("the file is cut short: {} needs {:.0f} bytes of data, and there are {}", spec_text(spec), needed,
         source.remaining());
  }
  require_allocatable(spec, "its shape");
  const bool as_stored =
      (!array.big_endian || width == 1) && !array.column_major && array.dtype != DType::boolean;
  if (as_stored && needed >= static_cast<double>(context.least_mapped_bytes)) {
    if (Tensor mapped = source.map(spec)) return mapped;
  }
  TensorBuilder stored(spec, "its shape");
  source.read_large(stored.bytes(), stored.size() * width, context);
  if (array.dtype == DType::boolean || (array.big_endian && width > 1)) {
    context.for_chunks(stored.size(), kChunkElements, [&](Range chunk) {
      for (std::byte* element = stored.bytes(chunk.start); element != stored.bytes(chunk.stop);
           element += width) {
        std::reverse(element, element + width);
        // NumPy takes any byte but 0 as true; C++ allows only 1.
        if (width == 1 && *element != std::byte{0}) *element = std::byte{1};
      }
    });
  }
  if (!array.column_major) return stored.finish();
  Dims strides = strides_of({array.dims.rbegin(), array.dims.rend()});
  std::ranges::reverse(strides);
  TensorBuilder reordered(spec, "its shape");
  gather(stored.finish(), strided_map(array.dims, strides), reordered, context);
  return reordered.finish();
}

}  // namespace fovea
