#include "core/ops/glimpse/kernels.h"
#include "core/ops/glimpse/windows.h"
#include "core/tensor/values.h"

namespace fovea {

// Each band of input rows is summed in float64 and in glimpse order, then rounded once.
void extract_glimpse_grad_kernel(const Call& call, TensorBuilder& out, const Context& context) {
  const GlimpseGeometry geometry = glimpse_geometry(call);
  const ImageGeometry& in = geometry.in;
  const Tensor& given = call.inputs[kGlimpseGrad];
  const Tensor grad = cast(given, calculated_type(given.dtype()), context);
  const std::vector<Window> windows = all_windows(geometry, call.inputs[kOffsets], context);
  const Index planes = in.channels_first ? in.channels : 1;
  const Index band_height = std::min(in.height, 4 * items_per_chunk(in.y_stride()));
  const Index bands = ceil_div(in.height, band_height);

  context.for_chunks(
      in.images * planes * bands, items_per_chunk(band_height * in.y_stride()), [&](Range chunk) {
        std::vector<double> sums;
        std::vector<double> row(std::min(in.width, geometry.glimpses.width) * in.x_stride());
        for (Index item = chunk.start; item < chunk.stop; ++item) {
          const Index image = item / bands / planes;
          const Index plane = item / bands % planes;
          const Range band =
              Range{item % bands * band_height, (item % bands + 1) * band_height}.cut_to(in.height);
          sums.assign(band.size() * in.y_stride(), 0);
          const Range glimpses = geometry.glimpses_of(image);
          for (Index glimpse = glimpses.start; glimpse < glimpses.stop; ++glimpse) {
            const Window& window = windows[glimpse];
            const Range columns = window.columns.cut_to(in.width);
            const Index count = columns.size() * in.x_stride();
            for (Index y = std::max(band.start, window.rows.start);
                 count > 0 && y < std::min(band.stop, window.rows.stop); ++y) {
              const Pixel cell{glimpse, y - window.rows.start, columns.start - window.columns.start, plane};
              read_values(grad, {geometry.glimpses.flat(cell), count}, row.data());
              double* target = &sums[(y - band.start) * in.y_stride() + columns.start * in.x_stride()];
              for (Index i = 0; i < count; ++i) target[i] += row[i];
            }
          }
          write_values(out, {in.flat({image, band.start, 0, plane}), std::ssize(sums)}, sums.data());
        }
      });
}

}  // namespace fovea
