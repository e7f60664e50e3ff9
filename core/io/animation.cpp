#include "core/io/animation.h"

#include <cmath>
#include <cstring>

#include "core/base/error.h"
#include "core/tensor/rearrange.h"

namespace fovea {
namespace {

template <class Sample>
void blend_row(const AnimationFrame& frame, const Sample* over, Sample* under) {
  constexpr double kOpaque = std::numeric_limits<Sample>::max();
  const Index channels = frame.patch.dims()[3];
  const Index last = channels - 1;
  for (Index x = 0; x < frame.patch.dims()[2]; ++x, over += channels, under += channels) {
    const bool is_keyed =
        !frame.clear_pixel.empty() && std::equal(over, over + channels, frame.clear_pixel.begin());
    const double alpha = channels % 2 == 0 ? over[last] / kOpaque : (is_keyed ? 0 : 1);
    if (alpha == 1) std::copy_n(over, channels, under);
    if (alpha == 0 || alpha == 1) continue;
    const double below = under[last] / kOpaque * (1 - alpha);
    for (Index c = 0; c < last; ++c)
      under[c] = static_cast<Sample>(std::lround((over[c] * alpha + under[c] * below) / (alpha + below)));
    under[last] = static_cast<Sample>(std::lround((alpha + below) * kOpaque));
  }
}

void draw_row(const AnimationFrame& frame, Index y, std::byte* under) {
  const Index length = frame.patch.dims()[2] * frame.patch.dims()[3];
  if (!frame.blends) {
    std::memcpy(under, frame.patch.bytes(y * length), length * size_of(frame.patch.dtype()));
  } else if (frame.patch.dtype() == DType::uint8) {
    blend_row(frame, frame.patch.data<std::uint8_t>() + y * length, reinterpret_cast<std::uint8_t*>(under));
  } else {
    blend_row(frame, frame.patch.data<std::uint16_t>() + y * length, reinterpret_cast<std::uint16_t*>(under));
  }
}

}  // namespace

Animation::Animation(const Spec& spec) : frames_(spec, "its frames") {
  if (frames_.size() == 0) fail("the animation is damaged: it has no frame");
  canvas_.resize(frames_.size() / frames_.dims()[0] * size_of(spec.dtype));
}

void Animation::clear(Range rows, Range columns, const std::vector<double>& background) {
  const Index channels = frames_.dims()[3];
  const Index bytes = size_of(frames_.dtype());
  std::vector<std::byte> pixel(channels * bytes);
  for (Index c = 0; c < std::ssize(background); ++c) {
    const auto sample = static_cast<std::uint16_t>(background[c]);
    std::memcpy(&pixel[c * bytes], &sample, bytes);
  }
  for (Index y = rows.start; y < rows.stop; ++y) {
    for (Index x = columns.start; x < columns.stop; ++x)
      std::ranges::copy(pixel, canvas_.begin() + (y * frames_.dims()[2] + x) * std::ssize(pixel));
  }
}

void Animation::add(const AnimationFrame& frame) {
  const Dims& dims = frames_.dims();
  const Range rows{frame.top, frame.top + frame.patch.dims()[1]};
  const Range columns{frame.left, frame.left + frame.patch.dims()[2]};
  if (added_ == dims[0])
    fail("the animation is damaged: it has more than the {} frames that it names", dims[0]);
  if (rows.stop > dims[1] || columns.stop > dims[2])
    fail("the animation is damaged: frame {} is outside the picture", added_);
  if (added_ == 0) clear({0, dims[1]}, {0, dims[2]}, frame.background);
  const Index first = added_++ * (frames_.size() / dims[0]);
  std::memcpy(frames_.bytes(first), canvas_.data(), canvas_.size());
  for (Index y = 0; y < rows.size(); ++y)
    draw_row(frame, y, frames_.bytes(first + ((rows.start + y) * dims[2] + columns.start) * dims[3]));
  if (frame.disposal != Disposal::restore) std::memcpy(canvas_.data(), frames_.bytes(first), canvas_.size());
  if (frame.disposal == Disposal::clear) clear(rows, columns, frame.background);
}

Tensor Animation::finish() {
  if (added_ < frames_.dims()[0])
    fail("the animation is cut short: it has {} of its {} frames", added_, frames_.dims()[0]);
  return frames_.finish();
}

Tensor without_opaque_alpha(const Tensor& images, const Context& context) {
  for (Index i = 3; i < images.size(); i += 4) {
    if (images.data<std::uint8_t>()[i] != 255) return images;
  }
  Dims dims = images.dims();
  dims[3] = 3;
  TensorBuilder colours({DType::uint8, Shape(dims), ImageAxes::image_file}, "its size");
  gather(images, strided_map(dims, strides_of(images.dims())), colours, context);
  return colours.finish();
}

}  // namespace fovea
