#pragma once

#include "core/base/philox.h"
#include "core/ops/glimpse/glimpse_math.h"
#include "gpu/kernels/divisor.h"
#include "gpu/kernels/launch.h"

namespace fovea::gpu {

/// One window for each level of each glimpse, levels outermost.
DeviceArray<Window> device_windows(const GlimpseGeometry& geometry, const DeviceTensor& offsets);

/// One range for each channel of each image that has a window over its edge; null for zero fill. One that
/// `reuses` measures a tensor only once.
DeviceArray<FillRange> device_fill_ranges(const GlimpseGeometry& geometry, const DeviceTensor& images,
                                          const Window* windows, bool reuses);

/// A batch of images as rows: of one channel when it is channels-first, otherwise of whole pixels.
struct ImageRows {
  ImageGeometry shape;
  Divisor row_length{shape.y_stride()};
  Divisor height{shape.height};
  Divisor planes{shape.channels_first ? shape.channels : 1};
  Divisor pixel_length{shape.x_stride()};

  struct Spot {
    Index image;
    Index plane;
    Index y;
    Index along;  ///< Elements from the start of the row.
  };

  FOVEA_DEVICE Spot spot(Index flat) const {
    const Division row = row_length.divide(flat);
    const Division plane = height.divide(row.quotient);
    const Division image = planes.divide(plane.quotient);
    return {image.quotient, image.remainder, plane.remainder, row.remainder};
  }

  FOVEA_DEVICE Pixel pixel(const Spot& at) const {
    const Division x = pixel_length.divide(at.along);
    return {at.image, at.y, x.quotient, at.plane + x.remainder};
  }
};

/// What both `extract_glimpse` and one level of a retina need to find or draw a cell.
struct GlimpseLevel {
  GlimpseGeometry geometry;
  const Window* windows;
  const FillRange* ranges;
  const float* host_draws = nullptr;
  Stream stream = make_stream(geometry.seed0, geometry.seed1);
  Divisor per_image{geometry.glimpses_of(0).size()};

  FOVEA_DEVICE Index image_of(Index glimpse) const { return per_image.divide(glimpse).quotient; }

  FOVEA_DEVICE float draw(Index index) const {
    if (host_draws) return load(host_draws + index);
    return geometry.noise == Noise::uniform ? uniform_at<float>(stream, index)
                                            : normal_at<float, double>(stream, index);
  }

  FOVEA_RARE double fill(Pixel cell) const {
    return fill_value(geometry.noise,
                      load(ranges + image_of(cell.image) * geometry.in.channels + cell.channel),
                      draw(geometry.draw_index(cell)));
  }
};

}  // namespace fovea::gpu
