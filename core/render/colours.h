#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "core/tensor/normalisations.h"
#include "core/tensor/statistics.h"

namespace fovea {

/// 0xAARRGGBB, premultiplied.
using Argb = std::uint32_t;

enum class ColourMap { grey, viridis, diverging };

// None of these lies near any map.
inline constexpr Argb kNanColour = 0xffff2bd6;
inline constexpr Argb kPlusInfinityColour = 0xffff9500;
inline constexpr Argb kMinusInfinityColour = 0xff00e5ff;

const std::array<Argb, 256>& colour_table(ColourMap map);

using TileRanges = std::vector<std::pair<double, double>>;

/// How values become colours. The map applies to one channel; more are grey and alpha, RGB, or RGBA.
struct Colouring {
  ColourMap map = ColourMap::grey;
  double lo = 0;
  double hi = 1;
  const Normalisation* photo =
      nullptr;  ///< Gives each of three channels a range of its own, within that one.

  double knee = 0;  ///< If positive, the scale is logarithmic beyond this far from zero.
  std::shared_ptr<const TileRanges> tiles;  ///< If set, each tile's own range, by its number.
  bool clips_low = false;                   ///< Whether finite values lie beyond that end.
  bool clips_high = false;
  bool has_nan = false;  ///< As far as the values were measured.
  bool has_infinity = false;

  bool operator==(const Colouring&) const = default;
};

/// From black to white, for the types that images have, so that a dark photo looks dark.
std::optional<Colouring> natural_colouring(const Spec& spec);

/// The finite range, with a diverging map about 0 for a single channel of both signs.
Colouring fitted_colouring(const Spec& spec, const Statistics& statistics, Index channels);

/// Colours `count` cells, whose channel `c` starts at `values + c * count`.
void colour_cells(const Colouring& colouring, const double* values, Index channels, Index count, Argb* out);

/// `share` of the way from `a` to `b`.
Argb blend(Argb a, Argb b, double share);

}  // namespace fovea
