#include "core/sampling/band_sums.h"

#include <cstring>
#include "core/base/memory.h"
#include "core/simd/transpose.h"
#include "core/tensor/values.h"

namespace fovea {

void sum_in_bands(const ImageGeometry& images, Index most_elements_a_band, TensorBuilder& out,
                  const Context& context,
                  const std::function<void(Index image, Range rows, double* sums)>& add,
                  const std::function<bool(Index image)>& has_terms) {
  const Index row_size = images.width * images.channels;
  const Index height = std::min(ceil_div(images.height, ceil_div(context.thread_count(), images.images)),
                                std::max<Index>(1, most_elements_a_band / row_size));
  const Index bands = ceil_div(images.height, height);
  require_memory(static_cast<double>(height * row_size) * sizeof(double), "input", "its gradient's sums");
  const auto sum_band = [&](Index image, Range rows, double* sums) {
    const Index pixels = rows.size() * images.width;
    if (has_terms && !has_terms(image)) {
      // Any equal share of the image will do, whatever its layout.
      std::memset(out.bytes(image * images.image_size() + rows.start * row_size), 0,
                  rows.size() * row_size * size_of(out.dtype()));
      return;
    }
    std::fill_n(sums, pixels * images.channels, 0);
    add(image, rows, sums);
    if (!images.channels_first || images.channels == 1)
      return write_values(out, {images.flat({image, rows.start}), pixels * images.channels}, sums);
    const Index at_once = std::max<Index>(64, kConvertedAtOnce / images.channels);
    Scratch<double> planes(at_once * images.channels);
    for_pieces({0, pixels}, at_once, [&](Run run) {
      simd::transpose_matrix(sums + run.first * images.channels, images.channels, run.count, images.channels,
                             planes.data(), run.count);
      for (Index c = 0; c < images.channels; ++c)
        write_values(out, {images.flat({image, rows.start, run.first, c}), run.count},
                     &planes[c * run.count]);
    });
  };
  context.for_chunks(
      images.images * bands,
      bands > 1 ? 1 : std::min(ceil_div(images.images, 16), items_per_chunk(images.image_size())),
      [&](Range chunk) {
        const std::shared_ptr<std::byte> memory = allocate(height * row_size * sizeof(double));
        for (Index i = chunk.start; i < chunk.stop; ++i)
          sum_band(i / bands, Range{i % bands * height, (i % bands + 1) * height}.cut_to(images.height),
                   reinterpret_cast<double*>(memory.get()));
      });
}

}  // namespace fovea
