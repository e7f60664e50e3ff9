#include "core/ops/boxes/box_samples.h"
#include "core/ops/boxes/kernels.h"
#include "core/sampling/band_sums.h"
#include "core/simd/block_sums.h"
#include "core/simd/transpose.h"
#include "core/tensor/values.h"

namespace fovea {

namespace {

// Calls `add(box, rows, sums)` for each box of an image in turn, with the sums of some of its rows.
void sum_over_boxes(const Boxes& boxes, TensorBuilder& out, const Context& context,
                    const std::function<void(Index, Range, double*)>& add) {
  const std::vector<Dims> by_image = boxes.by_image();
  // Each band looks at all of its image's boxes, so it is small enough for the cache only where they are few.
  Index elements_a_band = kChunkElements;
  for (const Dims& own : by_image)
    elements_a_band = std::clamp<Index>(8192 * std::ssize(own), elements_a_band, 1 << 21);
  const auto add_all = [&](Index image, Range rows, double* sums) {
    for (const Index box : by_image[image]) {
      context.check();
      add(box, rows, sums);
    }
  };
  sum_in_bands(boxes.rule().in, elements_a_band, out, context, add_all,
               [&](Index image) { return !by_image[image].empty(); });
}

// One row of a patch's gradient, with the channels last.
void read_patch_row(const Tensor& grad, const ImageGeometry& patches, Index box, Index y,
                    Scratch<double>& planes, double* row) {
  if (patches.x_stride() == patches.channels)
    return read_values(grad, {patches.flat({box, y}), patches.y_stride()}, row);
  planes.resize(patches.width * patches.channels);
  for (Index c = 0; c < patches.channels; ++c)
    read_values(grad, {patches.flat({box, y, 0, c}), patches.width}, &planes[c * patches.width]);
  simd::transpose_matrix(planes.data(), patches.width, patches.channels, patches.width, row,
                         patches.channels);
}

// One row of a patch's gradient, spread over the columns that it read. `Channels` is 0 for any number.
template <Index Channels>
void spread_across(const AxisTaps& across, Index first_column, Index any_channels, const double* grad,
                   double* spread) {
  const Index channels = Channels > 0 ? Channels : any_channels;
  for (Index x = 0; x < across.outputs(); ++x, grad += channels) {
    for (const Tap& tap : across.of(x)) {
      double* to = spread + (tap.source - first_column) * channels;
      if (channels >= 16) {
        simd::add_rows(grad, {1, channels, 0, 0}, tap.weight, to);
      } else {
        for (Index c = 0; c < channels; ++c) to[c] += tap.weight * grad[c];
      }
    }
  }
}

}  // namespace

void box_gradient_reference(const Call& call, TensorBuilder& out, const Context& context) {
  const Boxes boxes(call);
  const BoxRule& rule = boxes.rule();
  const Tensor grad = cast(call.inputs[kBoxGrad], out.dtype(), context);
  sum_over_boxes(boxes, out, context, [&](Index box, Range rows, double* sums) {
    const AxisTaps down = taps_of(boxes.axes(box)[0]);
    const AxisTaps across = taps_of(boxes.axes(box)[1]);
    for (Index flat = 0; flat < rule.out.image_size(); ++flat) {
      const Pixel cell = rule.out.pixel(flat);
      const double value = operand(grad, box * rule.out.image_size() + flat);
      for (const Tap& row : down.of(cell.y)) {
        if (!rows.contains(row.source)) continue;
        for (const Tap& column : across.of(cell.x))
          sums[((row.source - rows.start) * rule.in.width + column.source) * rule.in.channels +
               cell.channel] += row.weight * (column.weight * value);
      }
    }
  });
}

void box_gradient_cpu(const Call& call, TensorBuilder& out, const Context& context) {
  const Boxes boxes(call);
  const BoxRule& rule = boxes.rule();
  const Index channels = rule.in.channels;
  const Tensor grad = cast(call.inputs[kBoxGrad], out.dtype(), context);
  const auto spread_row =
      channels == 1 ? spread_across<1> : (channels == 3 ? spread_across<3> : spread_across<0>);
  sum_over_boxes(boxes, out, context, [&](Index box, Range rows, double* sums) {
    const auto axes = boxes.axes(box);
    const AxisTaps down = taps_of(axes[0]);
    if (const Range read = span_of(down); read.stop <= rows.start || read.start >= rows.stop) return;
    const AxisTaps across = taps_of(axes[1]);
    const Range columns = span_of(across);
    Scratch<double> planes;
    Scratch<double> grad_row(rule.out.width * channels);
    Scratch<double> spread(columns.size() * channels);
    for (Index y = 0; y < rule.out.height; ++y) {
      const std::span<const Tap> taps = down.of(y);
      if (taps.empty() || taps.back().source < rows.start || taps.front().source >= rows.stop) continue;
      read_patch_row(grad, rule.out, box, y, planes, grad_row.data());
      std::ranges::fill(spread, 0);
      spread_row(across, columns.start, channels, grad_row.data(), spread.data());
      for (const Tap& tap : taps) {
        if (!rows.contains(tap.source)) continue;
        simd::add_rows(spread.data(), {1, std::ssize(spread), 0, 0}, tap.weight,
                       sums + ((tap.source - rows.start) * rule.in.width + columns.start) * channels);
      }
    }
  });
}

}  // namespace fovea
