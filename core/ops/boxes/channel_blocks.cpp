#include "core/ops/boxes/channel_blocks.h"

#include "core/ops/boxes/blocks_simd.h"
#include "core/sampling/patch_sums.h"
#include "core/simd/line_stream.h"
#include "core/simd/stores.h"
#include "core/simd/transpose.h"
#include "core/tensor/values.h"

namespace fovea {

namespace {

// The taps of all boxes are held at once.
bool has_room_for_taps(const BoxRule& rule) {
  constexpr Index kMostTaps = Index{1} << 21;
  const Index bins = rule.out.height + rule.out.width;
  const Index most = rule.in.height + rule.in.width + 2 * bins;
  const Index samples = rule.roi ? rule.roi->sampling_ratio : 1;
  return rule.out.images <= kMostTaps / (16 + (samples == 0 ? most : std::min(most, 2 * samples * bins)));
}

}  // namespace

bool suits_channel_blocks(const BoxRule& rule) {
  const Index pixels = rule.in.height * rule.in.width;
  const Index patch = rule.out.height * rule.out.width;
  return rule.in.channels_first && rule.in.channels >= 32 && rule.in.images * rule.in.channels >= 128 &&
         pixels <= 1 << 17 && patch <= 4096 && has_room_for_taps(rule) &&
         rule.out.images * patch * 4 >= rule.in.images * pixels;
}

template <class Lane>
void sample_channel_blocks(const Call& call, TensorBuilder& out, const Context& context) {
  constexpr Index kDepth = simd::kBlockDepth<Lane>;
  const Boxes boxes(call);
  const ImageGeometry& in = boxes.rule().in;
  const ImageGeometry& patches = boxes.rule().out;
  const Index pixels = patches.channel_stride();
  const std::vector<Dims> by_image = boxes.by_image();
  std::vector<std::array<AxisTaps, 2>> taps(patches.images);
  context.unreported().for_chunks(patches.images, 64, [&](Range chunk) {
    for (Index box = chunk.start; box < chunk.stop; ++box) {
      const auto [down, across] = boxes.axes(box);
      if (!is_as_earlier(call, box)) taps[box] = {taps_of(down), taps_of(across)};
    }
  });
  const simd::Stores stores = simd::stores_for(out.size() * size_of(out.dtype()));
  const Index blocks = ceil_div(in.channels, kDepth);
  context.for_chunks(in.images * blocks, 1, [&](Range item) {
    const Index image = item.start / blocks;
    const Dims& own = by_image[image];
    if (own.empty()) return;
    // The last block overlaps the one before it, and writes only its new channels.
    const Range channels =
        Range{item.start % blocks * kDepth, (item.start % blocks + 1) * kDepth}.cut_to(in.channels);
    const ImageGeometry block{1, in.height, in.width, kDepth, true};
    const Tensor packed = with_channels_last<Lane>(
        call.inputs[kBoxImages].view({block.image_size()}, in.flat({image, 0, 0, channels.stop - kDepth})),
        block, context.in_order().unreported());
    Scratch<Lane> sums(pixels * kDepth);
    Scratch<Lane> planes(sums.size());
    for (const Index box : own) {
      context.check();
      const Run run{patches.flat({box, 0, 0, channels.start}), channels.size() * pixels};
      const Index bytes = run.count * size_of(out.dtype());
      if (is_as_earlier(call, box)) {
        simd::copy_with(stores, call.earlier->output.bytes(run.first), bytes, out.bytes(run.first));
        continue;
      }
      simd::sum_box_block(packed.data<Lane>(), taps[box], sums.data());
      simd::transpose_matrix(&sums[kDepth - channels.size()], kDepth, pixels, channels.size(), planes.data(),
                             pixels);
      out.dtype() == dtype_of<Lane>()
          ? simd::copy_with(stores, reinterpret_cast<const std::byte*>(planes.data()), bytes,
                            out.bytes(run.first))
          : write_values(out, run, planes.data());
    }
  });
}
template void sample_channel_blocks<float>(const Call&, TensorBuilder&, const Context&);
template void sample_channel_blocks<double>(const Call&, TensorBuilder&, const Context&);

}  // namespace fovea
