#pragma once

#include "core/base/philox.h"
#include "core/ops/glimpse/glimpse_math.h"
#include "gpu/kernels/divisor.h"
#include "gpu/kernels/image_rows.h"
#include "gpu/kernels/launch.h"

namespace fovea::gpu {

/// One window for each level of each glimpse, levels outermost. One that misses its image is moved up against
/// it, so that no start is farther from 0 than the window or the image is long.
DeviceArray<Window> device_windows(const GlimpseGeometry& geometry, const DeviceTensor& offsets);

/// A window's first row, and its first element within a row.
template <class Offset>
struct Corner {
  Offset top;
  Offset left;

  FOVEA_DEVICE Corner(const Window* window, Offset x_stride)
      : top(static_cast<Offset>(load(&window->rows.start))),
        left(static_cast<Offset>(load(&window->columns.start)) * x_stride) {}
};

inline Index reach_of_glimpses(const GlimpseGeometry& geometry) {
  return std::max({reach_of(geometry.in), reach_of(geometry.stacked()), geometry.stacked().images});
}

/// One range for each channel of each image that has a window over its edge; null for zero fill. One that
/// `reuses` measures a tensor only once.
DeviceArray<FillRange> device_fill_ranges(const GlimpseGeometry& geometry, const DeviceTensor& images,
                                          const Window* windows, bool reuses);

/// What both `extract_glimpse` and one level of a retina need to find or draw a cell.
template <class Offset>
struct GlimpseLevel {
  GlimpseGeometry geometry;
  const Window* windows;
  const FillRange* ranges;
  const float* host_draws = nullptr;
  Stream stream = make_stream(geometry.seed0, geometry.seed1);
  DivisorOf<Offset> per_image{geometry.glimpses_of(0).size()};

  FOVEA_DEVICE Offset image_of(Offset glimpse) const { return per_image.divide(glimpse).quotient; }

  FOVEA_DEVICE FillRange range_of(Offset glimpse, Offset channel) const {
    return load(ranges + image_of(glimpse) * geometry.in.channels + channel);
  }

  FOVEA_DEVICE float draw(Index index) const {
    if (host_draws) return load(host_draws + index);
    // The words are picked and not indexed, which would put them in memory.
    const Block words = stream_block(stream, index >> 2);
    const float a = uniform_float((index & 2) == 0 ? words.v[0] : words.v[2]);
    const float b = uniform_float((index & 2) == 0 ? words.v[1] : words.v[3]);
    if (geometry.noise == Noise::uniform) return (index & 1) == 0 ? a : b;
    const std::array<float, 2> normals = NormalPair<float, double>(a, b).both();
    return (index & 1) == 0 ? normals[0] : normals[1];
  }

  FOVEA_DEVICE double fill(const FillRange& range, Pixel cell) const {
    return fill_value(geometry.noise, range, draw(geometry.draw_index(cell)));
  }
};

}  // namespace fovea::gpu
