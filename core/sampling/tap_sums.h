#pragma once

#include "core/sampling/taps.h"

// The arithmetic of one output element, for the host and the device.
namespace fovea {

/// Planes of rows of pixels. Channels are a pixel's depth, or else planes of their own.
struct PlaneStack {
  Index planes = 0;
  Index height = 0;
  Index width = 0;
  Index depth = 1;
  Index prefix = 0;  ///< Pixels before each plane, which are no part of it.

  struct Cell {
    Index plane;
    Index y;  ///< Negative in the prefix.
    Index x;  ///< In the prefix, the pixel's number.
    Index channel;
  };

  FOVEA_HD Index plane_size() const { return (prefix + height * width) * depth; }
  FOVEA_HD Index flat(const Cell& at) const {
    return at.plane * plane_size() + (at.y < 0 ? at.x : prefix + at.y * width + at.x) * depth + at.channel;
  }
  FOVEA_HD Cell cell(Index flat) const {
    const Index pixel = flat % plane_size() / depth - prefix;
    return {flat / plane_size(), pixel < 0 ? -1 : pixel / width, pixel < 0 ? pixel + prefix : pixel % width,
            flat % depth};
  }
};

/// How one pass sums in integers, where the weights are whole numbers.
struct FixedPass {
  int weight_bits = 0;  ///< A weight of 1 is 2 to this power.
  int tap_shift = 0;    ///< The low bits that each product loses.
  std::int32_t start = 0;
  int shift = 0;
  std::int32_t most = 255;

  /// To the nearest uint8, with halves going up.
  static FixedPass rounding(int bits) { return {bits, 0, std::int32_t{1} << (bits - 1), bits}; }
};

/// `value_at(source)` gives each tap's value.
template <class Real, class TapAt, class ValueAt>
Real weighted_sum(Range taps, TapAt tap_at, ValueAt value_at) {
  Real sum = 0;
  for (Index i = taps.start; i < taps.stop; ++i) {
    const Tap tap = tap_at(i);
    sum += static_cast<Real>(tap.weight) * value_at(tap.source);
  }
  return sum;
}

/// Takes one more tap in. It wraps around, since only the whole sum is sure to fit.
FOVEA_HD std::int32_t fixed_step(const FixedPass& pass, std::int32_t sum, std::int32_t weight,
                                 std::int32_t value) {
  return static_cast<std::int32_t>(static_cast<std::uint32_t>(sum) +
                                   static_cast<std::uint32_t>((weight * value) >> pass.tap_shift));
}

template <class TapAt, class ValueAt>
std::int32_t fixed_total(const FixedPass& pass, Range taps, TapAt tap_at, ValueAt value_at) {
  std::int32_t sum = pass.start;
  for (Index i = taps.start; i < taps.stop; ++i) {
    const Tap tap = tap_at(i);
    sum = fixed_step(pass, sum, static_cast<std::int32_t>(tap.weight), value_at(tap.source));
  }
  return sum;
}

FOVEA_HD std::int32_t fixed_result(const FixedPass& pass, std::int32_t total) {
  const std::int32_t shifted = total >> pass.shift;
  return shifted < 0 ? 0 : (shifted > pass.most ? pass.most : shifted);
}

}  // namespace fovea
