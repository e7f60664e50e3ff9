#include "core/sampling/patch_sums.h"

#include <utility>
#include "core/sampling/patch_sums_simd.h"
#include "core/simd/transpose.h"
#include "core/tensor/layout.h"
#include "core/tensor/values.h"

namespace fovea {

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
void PatchSums<Lane>::Writer::take() {
  if (taken_ > 0)
    simd::sum_patch_taps(sums_.input_, sums_.images_, taps_[(taken_ - 1) % 2], room(), sums_.patches_, out_);
  ++taken_;
}

template <class Lane>
void PatchSums<Lane>::Writer::finish() {
  const PatchTaps<Lane>& last = taps_[(taken_ + 1) % 2];
  if (std::exchange(taken_, 0) > 0)
    simd::sum_patch_taps(sums_.input_, sums_.images_, last, last, sums_.patches_, out_);
}

template class PatchSums<float>;
template class PatchSums<double>;

}  // namespace fovea
