#pragma once

#include <cfloat>
#include <cmath>

#include "core/tensor/image_geometry.h"

namespace fovea {

enum class Convention { tf1, tf2, ram };
enum class Noise { zero, uniform, gaussian };

/// How offsets are read.
struct Coordinates {
  Convention convention = Convention::tf1;
  bool normalized = true;
  bool centered = true;

  /// Where y is in a pair of offsets.
  FOVEA_HD int y_slot() const { return convention == Convention::ram ? 1 : 0; }
  bool operator==(const Coordinates&) const = default;
};

/// A finite offset too large for float32 stays finite.
FOVEA_HD float offset_as_float(double offset) {
  return static_cast<float>(offset > FLT_MAX ? FLT_MAX : (offset < -FLT_MAX ? -FLT_MAX : offset));
}

/// Far enough for any window to miss any image, and near enough for arithmetic not to overflow.
inline constexpr float kFarthestStart = 0x1p60F;

FOVEA_HD Index toward_zero(float value) {
  return static_cast<Index>(value > kFarthestStart ? kFarthestStart
                                                   : (value < -kFarthestStart ? -kFarthestStart : value));
}

struct NoTrace {
  template <class Value>
  FOVEA_HD void operator()(const char* /*step*/, Value /*value*/) const {}
};

/// The window's first row or column. Every step rounds to float32, and `trace(step, value)` sees each one.
template <class Trace = NoTrace>
FOVEA_HD Index window_start(Coordinates coordinates, float offset, Index extent, Index size,
                            Trace&& trace = {}) {
  const auto n = static_cast<float>(extent);
  float at = offset;
  if (coordinates.convention == Convention::ram) {
    trace("+ 1", at += 1);
    trace("× extent", at *= n);
    trace("÷ 2", at /= 2);
    trace("toward zero", toward_zero(at));
    trace("− floor(size/2)", toward_zero(at) - size / 2);
    return toward_zero(at) - size / 2;
  }
  const bool offset_is_centre =
      coordinates.convention == Convention::tf1 || (coordinates.normalized && coordinates.centered);
  if (coordinates.normalized) trace("× extent", at *= n);
  if (coordinates.centered && offset_is_centre) trace("÷ 2", at /= 2);
  if (coordinates.centered) trace("+ extent/2", at += n / 2);
  if (offset_is_centre) trace("− size/2", at -= static_cast<float>(size) / 2);
  trace("toward zero", toward_zero(at));
  return toward_zero(at);
}

/// Everything about a glimpse op but its tensors.
struct GlimpseGeometry {
  ImageGeometry in;
  ImageGeometry glimpses;  ///< One image a glimpse, at the finest level.
  Index per_image = 1;
  Index scales = 1;
  Coordinates coordinates;
  Noise noise = Noise::zero;
  Index seed0 = 0;
  Index seed1 = 0;

  FOVEA_HD Index image_of(Index glimpse) const { return in.images == 1 ? 0 : glimpse / per_image; }
  FOVEA_HD Range glimpses_of(Index image) const {
    return in.images == 1 ? Range{0, glimpses.images} : Range{image * per_image, (image + 1) * per_image};
  }

  FOVEA_HD Window window(float y, float x) const {
    const Index top = window_start(coordinates, y, in.height, glimpses.height);
    const Index left = window_start(coordinates, x, in.width, glimpses.width);
    return {{top, top + glimpses.height}, {left, left + glimpses.width}};
  }

  /// The plain glimpses that a retina's level averages.
  FOVEA_HD GlimpseGeometry level(Index i) const {
    GlimpseGeometry wide = *this;
    wide.glimpses.height <<= i;
    wide.glimpses.width <<= i;
    wide.seed1 = static_cast<Index>(static_cast<std::uint64_t>(seed1) + static_cast<std::uint64_t>(i));
    return wide;
  }

  /// The output of a retina, with one image for each level of each glimpse.
  FOVEA_HD ImageGeometry stacked() const {
    ImageGeometry all = glimpses;
    all.images *= scales;
    return all;
  }

  /// The element of the random fill that a cell takes: its place in the channels-last output.
  FOVEA_HD Index draw_index(Pixel cell) const {
    return ((cell.image * glimpses.height + cell.y) * glimpses.width + cell.x) * glimpses.channels +
           cell.channel;
  }
};

/// What the fill of one channel of one image follows.
struct FillRange {
  double lo = 0;
  double hi = 0;
  double mean = 0;
  double sigma = 0;
};

FOVEA_HD double fill_value(Noise noise, const FillRange& range, double draw) {
  // Halved, so that nothing overflows for float64 images; halving is exact.
  const double half = noise == Noise::uniform ? range.lo / 2 + draw * (range.hi / 2 - range.lo / 2)
                                              : range.mean / 2 + draw * (range.sigma / 2);
  const double value = 2 * half;
  return value < range.lo ? range.lo : (value > range.hi ? range.hi : value);
}

/// The block of a retina's level that one output cell averages.
struct RetinaBlock {
  Window cells;  ///< In the image's coordinates.
  Window inside;
  double inside_share = 0;  ///< What the cells inside the image add to the mean.
  double fill_share = 0;
};

FOVEA_HD double block_weight(Index level) { return std::ldexp(1.0, -2 * static_cast<int>(level)); }

/// `wide` and `window` are the level's own. `image_at(y, x)` reads the image, and `fill_at(cell)` gives the
/// fill of a cell of the wide glimpse.
template <class ImageAt, class FillAt>
FOVEA_HD RetinaBlock average_block(const GlimpseGeometry& wide, const Window& window, Index level, Pixel cell,
                                   ImageAt image_at, FillAt fill_at) {
  const Index side = Index{1} << level;
  const Index top = window.rows.start + cell.y * side;
  const Index left = window.columns.start + cell.x * side;
  RetinaBlock block{.cells = {{top, top + side}, {left, left + side}}};
  block.inside = block.cells.cut_to(wide.in);
  // Each term is weighted first, so that the sum cannot overflow.
  const double weight = block_weight(level);
  for (Index y = block.inside.rows.start; y < block.inside.rows.stop; ++y) {
    for (Index x = block.inside.columns.start; x < block.inside.columns.stop; ++x)
      block.inside_share += weight * image_at(y, x);
  }
  if (wide.noise == Noise::zero || block.cells.is_inside(wide.in)) return block;
  for (Index y = top; y < top + side; ++y) {
    for (Index x = left; x < left + side; ++x) {
      if (!block.inside.contains(y, x))
        block.fill_share += weight * fill_at(Pixel{cell.image, y - window.rows.start,
                                                   x - window.columns.start, cell.channel});
    }
  }
  return block;
}

}  // namespace fovea
