#include "core/sampling/band_sums.h"

#include "core/base/memory.h"
#include "core/tensor/values.h"

namespace fovea {

void sum_in_bands(const ImageGeometry& images, Index most_elements_a_band, TensorBuilder& out,
                  const Context& context,
                  const std::function<void(Index image, Range rows, double* sums)>& add) {
  const Index row_size = images.width * images.channels;
  const Index height = std::min(ceil_div(images.height, ceil_div(context.thread_count(), images.images)),
                                std::max<Index>(1, most_elements_a_band / row_size));
  const Index bands = ceil_div(images.height, height);
  require_memory(static_cast<double>(height * row_size) * sizeof(double), "input", "its gradient's sums");
  context.for_chunks(images.images * bands, 1, [&](Range chunk) {
    const Index image = chunk.start / bands;
    const Range rows =
        Range{chunk.start % bands * height, (chunk.start % bands + 1) * height}.cut_to(images.height);
    const std::shared_ptr<std::byte> memory = allocate(rows.size() * row_size * sizeof(double));
    auto* sums = reinterpret_cast<double*>(memory.get());
    std::fill_n(sums, rows.size() * row_size, 0);
    add(image, rows, sums);
    if (!images.channels_first)
      return write_values(out, {images.flat({image, rows.start}), rows.size() * row_size}, sums);
    constexpr Index kPixelsAtOnce = 64;
    std::array<double, kPixelsAtOnce> plane;
    for (Index first = 0; first < rows.size() * images.width; first += kPixelsAtOnce) {
      const Index count = std::min(kPixelsAtOnce, rows.size() * images.width - first);
      for (Index c = 0; c < images.channels; ++c) {
        for (Index i = 0; i < count; ++i) plane[i] = sums[(first + i) * images.channels + c];
        write_values(out, {images.flat({image, rows.start, first, c}), count}, plane.data());
      }
    }
  });
}

}  // namespace fovea
