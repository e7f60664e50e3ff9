#include "core/ops/boxes/kernels.h"

#include <cstring>

#include "core/ops/boxes/box_samples.h"
#include "core/ops/boxes/channel_blocks.h"
#include "core/ops/boxes/even_taps.h"
#include "core/sampling/patch_sums.h"
#include "core/sampling/separable.h"
#include "core/simd/line_stream.h"
#include "core/simd/stores.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

// Shares out the rows of all patches, a few at a time where one patch is much work.
void for_box_rows(const BoxRule& rule, const Context& context,
                  const std::function<void(Index box, Range rows)>& work) {
  const ImageGeometry& out = rule.out;
  const Index height =
      std::min(out.height, std::max<Index>(32, 4 * items_per_chunk(out.width * out.channels)));
  const Index bands = ceil_div(out.height, height);
  // An adaptive box can be a whole image's work, however small its patch.
  const Index grain =
      rule.roi && rule.roi->sampling_ratio == 0 ? items_per_chunk(rule.in.image_size() / 16) : kMaxIndex;
  context.for_chunks(
      out.images * bands, std::min(grain, items_per_chunk(height * out.width * out.channels)),
      [&](Range chunk) {
        for (Index i = chunk.start; i < chunk.stop; ++i)
          work(i / bands, Range{i % bands * height, (i % bands + 1) * height}.cut_to(out.height));
      });
}

// The taps of some rows of one box.
struct BoxBand {
  Index box;
  Index image;
  Range rows;
  AxisTaps down;
  AxisTaps across;
};

BoxBand band_of(const Boxes& boxes, Index box, Range rows) {
  const auto [down, across] = boxes.axes(box);
  return {box, boxes.image_of(box), rows, taps_of(down, rows), taps_of(across)};
}

void fill_outside(const BoxRule& rule, const BoxBand& band, TensorBuilder& out) {
  if (rule.fill == 0) return;
  const std::vector<double> fill(rule.out.channels, rule.fill);
  for (Index y = 0; y < band.rows.size(); ++y) {
    for (Index x = 0; x < rule.out.width; ++x) {
      if (band.down.of(y).empty() || band.across.of(x).empty())
        write_values(
            out,
            {rule.out.flat({band.box, band.rows.start + y, x}), rule.out.channels, rule.out.channel_stride()},
            fill.data());
    }
  }
}

// One image's planes, and the same for a band of its patch.
Separable separable_of(const BoxRule& rule, const BoxBand& band) {
  const Index planes = rule.in.channels_first ? rule.in.channels : 1;
  return {{planes, rule.in.height, rule.in.width, rule.in.x_stride()},
          {planes, band.rows.size(), rule.out.width, rule.in.x_stride()},
          band.across,
          band.down};
}

template <auto kResample>
void resample_band(const BoxRule& rule, const BoxBand& band, const Tensor& input, TensorBuilder& out,
                   const Context& context) {
  const Separable sums = separable_of(rule, band);
  const Index plane = sums.out.plane_size();
  TensorBuilder patch({out.dtype(), Shape({sums.out.planes, plane})}, "size");
  kResample(sums, input.view({rule.in.image_size()}, band.image * rule.in.image_size()), patch,
            context.in_order().unreported());
  for (Index c = 0; c < sums.out.planes; ++c)
    std::memcpy(out.bytes(rule.out.flat({band.box, band.rows.start, 0, c})), patch.bytes(c * plane),
                plane * size_of(out.dtype()));
}

template <class Lane>
void sum_band(const BoxBand& band, const PatchSums<Lane>& sums, TensorBuilder& out) {
  const EvenBox<Lane> taps{band.box,
                           band.image,
                           {band.down, band.rows.start, sums.row_stride()},
                           {band.across, 0, sums.column_stride()}};
  typename PatchSums<Lane>::Writer writer(sums, out);
  taps.sum_rows(band.rows, writer);
  writer.finish();
}

void copy_earlier_rows(const Tensor& earlier, const BoxRule& rule, Index box, Range rows,
                       TensorBuilder& out) {
  const Index planes = rows.size() == rule.out.height ? 1 : rule.out.channels / rule.out.x_stride();
  const Index bytes = rows.size() * rule.out.width * rule.out.channels / planes * size_of(out.dtype());

  for (Index plane = 0; plane < planes; ++plane) {
    const Index first = rule.out.flat({box, rows.start, 0, plane});
    simd::copy_with(simd::stores_for(earlier.byte_size()), earlier.bytes(first), bytes, out.bytes(first));
  }
}

template <class Lane>
void sample_in_lanes(const Call& call, TensorBuilder& out, const Context& context) {
  const Boxes boxes(call);
  const BoxRule& rule = boxes.rule();
  if (suits_channel_blocks(rule)) {
    sample_channel_blocks<Lane>(call, out, context);
    if (rule.fill != 0)
      for_box_rows(rule, context,
                   [&](Index box, Range rows) { fill_outside(rule, band_of(boxes, box, rows), out); });
    return;
  }
  const Tensor& input = call.inputs[kBoxImages];
  const Index pixels = out.size() / rule.out.channels;
  const PatchSums<Lane> sums(input, rule.in, rule.out, static_cast<double>(pixels) * (rule.roi ? 12 : 4),
                             context);
  for_box_rows(rule, context, [&](Index box, Range rows) {
    if (is_as_earlier(call, box)) return copy_earlier_rows(call.earlier->output, rule, box, rows, out);
    const BoxBand band = band_of(boxes, box, rows);
    if (sums.can_read(rule.in) &&
        std::max(band.down.widest(), band.across.widest()) <= PatchTaps<Lane>::kMostTaps) {
      sum_band(band, sums, out);
    } else {
      resample_band<resample_quickly>(rule, band, input, out, context);
    }
    fill_outside(rule, band, out);
  });
}

}  // namespace

void sample_boxes_reference(const Call& call, TensorBuilder& out, const Context& context) {
  const Boxes boxes(call);
  for_box_rows(boxes.rule(), context, [&](Index box, Range rows) {
    const BoxBand band = band_of(boxes, box, rows);
    resample_band<resample_plainly>(boxes.rule(), band, call.inputs[kBoxImages], out, context);
    fill_outside(boxes.rule(), band, out);
  });
}

void sample_boxes_cpu(const Call& call, TensorBuilder& out, const Context& context) {
  (out.dtype() == DType::float64 ? sample_in_lanes<double> : sample_in_lanes<float>)(call, out, context);
}

}  // namespace fovea
