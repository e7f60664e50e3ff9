#pragma once

#include <algorithm>
#include "core/tensor/image_geometry.h"
#include "gpu/kernels/divisor.h"

namespace fovea::gpu {

/// How far offsets into these images reach. An empty batch may still have a long axis.
inline Index reach_of(const ImageGeometry& images) {
  return std::max({images.images * images.image_size(), images.height, images.width, images.y_stride(),
                   images.channel_stride()});
}

template <class Offset>
struct PixelOf {
  Offset image;
  Offset y;
  Offset x;
  Offset channel;
};

/// `ImageGeometry` for the device. A row is of one channel when that is first, and otherwise of whole pixels.
template <class Offset>
struct ImageRows {
  struct Spot {
    Offset image;
    Offset plane;
    Offset y;
    Offset along;  ///< Elements from the start of the row.
  };

  DivisorOf<Offset> row_length;
  DivisorOf<Offset> rows;
  DivisorOf<Offset> planes;
  DivisorOf<Offset> pixel_length;
  Offset height;
  Offset channels;
  Offset image_stride;
  Offset y_stride;
  Offset x_stride;
  Offset channel_stride;

  explicit ImageRows(const ImageGeometry& shape)
      : row_length(shape.y_stride()),
        rows(shape.height),
        planes(shape.channels_first ? shape.channels : 1),
        pixel_length(shape.x_stride()),
        height(static_cast<Offset>(shape.height)),
        channels(static_cast<Offset>(shape.channels)),
        image_stride(static_cast<Offset>(shape.image_size())),
        y_stride(static_cast<Offset>(shape.y_stride())),
        x_stride(static_cast<Offset>(shape.x_stride())),
        channel_stride(static_cast<Offset>(shape.channel_stride())) {}

  FOVEA_DEVICE Spot spot(Offset flat) const {
    const auto row = row_length.divide(flat);
    const auto plane = rows.divide(row.quotient);
    const auto image = planes.divide(plane.quotient);
    return {image.quotient, image.remainder, plane.remainder, row.remainder};
  }

  FOVEA_DEVICE PixelOf<Offset> pixel(Offset flat) const {
    const Spot at = spot(flat);
    const auto x = pixel_length.divide(at.along);
    return {at.image, at.y, x.quotient, at.plane + x.remainder};
  }

  FOVEA_DEVICE Offset flat(const PixelOf<Offset>& at) const {
    return at.image * image_stride + at.y * y_stride + at.x * x_stride + at.channel * channel_stride;
  }
};

/// Threads that each take several channels of a pixel, and so share the work of placing it. A thread's
/// channels lie `step` apart, so that adjacent threads take adjacent ones.
template <class Offset>
struct ChannelShares {
  ImageRows<Offset> threads;
  Offset step;
  Index count;

  ChannelShares(const ImageGeometry& shape, Index most)
      : threads(
            {shape.images, shape.height, shape.width, ceil_div(shape.channels, most), shape.channels_first}),
        step(threads.channels),
        count(shape.images * shape.height * shape.width * step) {}

  FOVEA_DEVICE PixelOf<Offset> first_of(Index thread) const {
    return threads.pixel(static_cast<Offset>(thread));
  }
};

}  // namespace fovea::gpu
