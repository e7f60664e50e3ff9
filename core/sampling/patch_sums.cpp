#include "core/sampling/patch_sums.h"

#include <utility>
#include "core/base/short_copy.h"
#include "core/sampling/patch_sums_simd.h"
#include "core/sampling/picks_simd.h"
#include "core/sampling/plane_sums_simd.h"
#include "core/simd/transpose.h"
#include "core/tensor/layout.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

// A place counts elements of `bytes`.
template <class Copy>
void pick_each(const std::byte* from, Index bytes, const std::int32_t* places, Index count, Copy copy,
               std::byte* to) {
#pragma GCC unroll 8
  for (Index k = 0; k < count; ++k) copy(to + k * copy.bytes(), from + places[k] * bytes);
}

template <class Lane>
void copy_picked_pixels(const Tensor& input, const ImageGeometry& images, const PatchTaps<Lane>& taps,
                        const PatchTaps<Lane>& next, const ImageGeometry& patches, TensorBuilder& out) {
  const Index count = taps.pixels.size();
  const Index bytes = size_of(input.dtype());
  const Index pixel_bytes = images.x_stride() * bytes;
  simd::Picks picks;
  simd::find_picks(taps, picks);
  const Index fetched = images.height * images.width > kLargestCachedPlane ? next.pixels.size() : 0;
  for (Index channel = 0; channel < images.channels; channel += images.x_stride()) {
    const std::byte* later = input.bytes(images.flat({next.image, 0, 0, channel}));
    for (Index k = 0; k < fetched; k += 4)
      __builtin_prefetch(later + (next.down.sources[0][k] + next.across.sources[0][k]) * bytes);
    std::byte* to = out.bytes(patches.flat({taps.patch, 0, taps.pixels.start, channel}));
    with_short_copy(pixel_bytes, [&](auto copy) {
      pick_each(input.bytes(images.flat({taps.image, 0, 0, channel})), bytes, picks.sources.data(), count,
                copy, to);
      for (Index i = 0; i < picks.outside_count; ++i)
        std::memset(to + picks.outside[i] * copy.bytes(), 0, copy.bytes());
    });
  }
}

}  // namespace

template <class Lane>
Tensor with_channels_last(const Tensor& input, const ImageGeometry& images, const Context& context) {
  const Index pixels = images.height * images.width;
  const Index length = std::max<Index>(64, items_per_chunk(images.channels) / 16 * 16);
  const Index pieces = ceil_div(pixels, length);
  TensorBuilder packed({dtype_of<Lane>(), Shape({input.size()})}, "input");
  context.for_chunks(images.images * pieces, 4, [&](Range chunk) {
    Scratch<Lane> converted(input.dtype() == packed.dtype() ? 0 : images.channels * length);
    for (Index piece = chunk.start; piece < chunk.stop; ++piece) {
      const Index start = piece % pieces * length;
      const Index count = std::min(length, pixels - start);
      const Index image = piece / pieces * images.image_size();
      for (Index c = 0; !converted.empty() && c < images.channels; ++c)
        read_values(input, {image + c * pixels + start, count}, converted.data() + c * length);
      simd::transpose_matrix(converted.empty() ? input.data<Lane>() + image + start : converted.data(),
                             converted.empty() ? pixels : length, images.channels, count,
                             packed.data<Lane>() + image + start * images.channels, images.channels);
    }
  });
  return packed.finish();
}
template Tensor with_channels_last<float>(const Tensor&, const ImageGeometry&, const Context&);
template Tensor with_channels_last<double>(const Tensor&, const ImageGeometry&, const Context&);

template <class Lane>
PatchSums<Lane>::PatchSums(const Tensor& input, const ImageGeometry& images, const ImageGeometry& patches,
                           double taps, const Context& context)
    : input_(input), images_(images), patches_(patches) {
  const double taps_a_pixel = taps / static_cast<double>(images.images * images.height * images.width);
  if (images.channels_first && images.channels >= 8 && taps_a_pixel >= 0.25) {
    input_ = with_channels_last<Lane>(input, images, context);
    images_.channels_first = false;
  } else if (input.dtype() != DType::uint8 && taps_a_pixel >= 0.04) {
    input_ = cast(input, dtype_of<Lane>(), context);
  }
}

template <class Lane>
void PatchSums<Lane>::Writer::write(const PatchTaps<Lane>& taps, const PatchTaps<Lane>& next) {
  const Tensor& input = sums_.input_;
  const ImageGeometry& images = sums_.images_;
  const ImageGeometry& patches = sums_.patches_;
  if (taps.down.taps == 1 && input.dtype() == out_.dtype() && patches.x_stride() == images.x_stride())
    return copy_picked_pixels(input, images, taps, next, patches, out_);
  if (images.x_stride() == 1 && taps.are_square && input.dtype() == dtype_of<Lane>())
    return simd::sum_plane_taps(input, images, taps, next, patches, out_);
  simd::sum_patch_taps(input, images, taps, next, patches, out_);
}

template <class Lane>
void PatchSums<Lane>::Writer::take() {
  if (taken_ > 0) write(taps_[(taken_ - 1) % 2], room());
  ++taken_;
}

template <class Lane>
void PatchSums<Lane>::Writer::finish() {
  const PatchTaps<Lane>& last = taps_[(taken_ + 1) % 2];
  if (std::exchange(taken_, 0) > 0) write(last, last);
}

template class PatchSums<float>;
template class PatchSums<double>;

}  // namespace fovea
