#include "core/ops/glimpse/kernels.h"
#include "core/ops/glimpse/windows.h"
#include "core/sampling/band_sums.h"
#include "core/simd/block_sums.h"
#include "core/tensor/values.h"

namespace fovea {

namespace {

// Each band of input rows is summed in float64 and in glimpse order, then rounded once.
template <class Real>
void sum_glimpses(const Call& call, TensorBuilder& out, const Context& context) {
  const GlimpseGeometry geometry = glimpse_geometry(call);
  const ImageGeometry& in = geometry.in;
  const ImageGeometry& shape = geometry.glimpses;
  const std::vector<Window> windows = all_windows(geometry, call.inputs[kOffsets], context);
  const Index planes = in.channels / in.x_stride();
  // Each band looks at all of its image's glimpses, so it is small only where they are few.
  const Index elements = std::max(kConvertedAtOnce, 64 * geometry.glimpses_of(0).size());
  const Index height =
      std::clamp<Index>(std::min(elements, 4 * kChunkElements) / in.y_stride(), 1, in.height);
  const Index bands = ceil_div(in.height, height);
  context.for_chunks(in.images * planes * bands, items_per_chunk(height * in.y_stride()), [&](Range chunk) {
    Scratch<double> sums(height * in.y_stride());
    Scratch<Real> converted;
    for (Index item = chunk.start; item < chunk.stop; ++item) {
      const Index image = item / bands / planes;
      const Index plane = item / bands % planes;
      const Range band = Range{item % bands * height, (item % bands + 1) * height}.cut_to(in.height);
      const Run written{in.flat({image, band.start, 0, plane}), band.size() * in.y_stride()};
      double* to = out.dtype() == DType::float64 ? out.data<double>() + written.first : sums.data();
      std::fill_n(to, written.count, 0);
      const Range glimpses = geometry.glimpses_of(image);
      for (Index glimpse = glimpses.start; glimpse < glimpses.stop; ++glimpse) {
        const Window& window = windows[glimpse];
        const Range rows{std::max(band.start, window.rows.start), std::min(band.stop, window.rows.stop)};
        const Range columns = window.columns.cut_to(in.width);
        if (rows.size() == 0 || columns.size() == 0) continue;
        const simd::RowSteps steps{rows.size(), columns.size() * in.x_stride(), shape.y_stride(),
                                   in.y_stride()};
        const Pixel cell{glimpse, rows.start - window.rows.start, columns.start - window.columns.start,
                         plane};
        const Run read{shape.flat(cell), (steps.rows - 1) * steps.from + steps.width};
        simd::add_rows(floats_of(call.inputs[kGlimpseGrad], read, converted), steps, 1,
                       to + in.flat({0, rows.start - band.start, columns.start}));
      }
      if (to == sums.data()) write_values(out, written, to);
    }
  });
}

}  // namespace

void extract_glimpse_grad_reference(const Call& call, TensorBuilder& out, const Context& context) {
  const GlimpseGeometry geometry = glimpse_geometry(call);
  const ImageGeometry& in = geometry.in;
  const std::vector<Window> windows = all_windows(geometry, call.inputs[kOffsets], context);
  sum_in_bands(in, 4 * kChunkElements, out, context, [&](Index image, Range rows, double* sums) {
    const Range glimpses = geometry.glimpses_of(image);
    for (Index glimpse = glimpses.start; glimpse < glimpses.stop; ++glimpse) {
      const Window& window = windows[glimpse];
      const Range columns = window.columns.cut_to(in.width);
      for (Index y = std::max(rows.start, window.rows.start); y < std::min(rows.stop, window.rows.stop);
           ++y) {
        for (Index x = columns.start; x < columns.stop; ++x) {
          for (Index c = 0; c < in.channels; ++c) {
            const Pixel cell{glimpse, y - window.rows.start, x - window.columns.start, c};
            sums[((y - rows.start) * in.width + x) * in.channels + c] +=
                operand(call.inputs[kGlimpseGrad], geometry.glimpses.flat(cell));
          }
        }
      }
    }
  });
}

void extract_glimpse_grad_cpu(const Call& call, TensorBuilder& out, const Context& context) {
  (call.inputs[kGlimpseGrad].dtype() == DType::float64 ? sum_glimpses<double>
                                                       : sum_glimpses<float>)(call, out, context);
}

}  // namespace fovea
