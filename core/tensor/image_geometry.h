#pragma once

#include "core/base/basics.h"

namespace fovea {

/// The order of an image tensor's axes. Four name inputs of rank 3 and 2, and only a resize takes `tokens`.
enum class Layout { nhwc, nchw, hwc, chw, nhw, hw, tokens };

/// One element of a batch of images.
struct Pixel {
  Index image = 0;
  Index y = 0;
  Index x = 0;
  Index channel = 0;
};

/// A batch of images in either order.
struct ImageGeometry {
  Index images = 0;
  Index height = 0;
  Index width = 0;
  Index channels = 0;
  bool channels_first = false;

  FOVEA_HD Index image_size() const { return height * width * channels; }
  FOVEA_HD Index x_stride() const { return channels_first ? 1 : channels; }
  FOVEA_HD Index y_stride() const { return width * x_stride(); }
  FOVEA_HD Index channel_stride() const { return channels_first ? height * width : 1; }

  FOVEA_HD Index flat(Pixel p) const {
    return p.image * image_size() + p.y * y_stride() + p.x * x_stride() + p.channel * channel_stride();
  }

  FOVEA_HD Pixel pixel(Index flat) const {
    return {flat / image_size(), flat / y_stride() % height, flat / x_stride() % width,
            flat / channel_stride() % channels};
  }
};

/// The image rows and columns that something covers; they may lie outside the image.
struct Window {
  Range rows;
  Range columns;

  FOVEA_HD bool contains(Index y, Index x) const { return rows.contains(y) && columns.contains(x); }
  FOVEA_HD Window cut_to(const ImageGeometry& image) const {
    return {rows.cut_to(image.height), columns.cut_to(image.width)};
  }
  FOVEA_HD bool is_inside(const ImageGeometry& image) const {
    return rows.start >= 0 && columns.start >= 0 && rows.stop <= image.height && columns.stop <= image.width;
  }
};

}  // namespace fovea
