#pragma once

#include <bit>
#include <cmath>

#include "core/element/dtype.h"
#include "core/element/rounding.h"

// The element math of pad, cast and normalize, for the host and the device.
namespace fovea {

struct Padding {
  struct Axis {
    Index before = 0;
    Index inputs = 1;
    Index outputs = 1;
  };

  int rank = 0;
  Axis axes[kMaxRank];  // NOLINT(modernize-avoid-c-arrays): device code cannot call std::array

  /// -1 in the padding.
  Index source(Index flat) const {
    Index sum = 0;
    Index stride = 1;
    for (int axis = rank - 1; axis >= 0; --axis) {
      const Index position = flat % axes[axis].outputs - axes[axis].before;
      if (position < 0 || position >= axes[axis].inputs) return -1;
      sum += position * stride;
      stride *= axes[axis].inputs;
      flat /= axes[axis].outputs;
    }
    return sum;
  }
};

// Rounding twice can end on the wrong side of a tie. These two round to an odd last bit where they are not
// exact, after which a narrower type rounds as it would have from the number itself.

FOVEA_HD float sticky_float(double value) {
  const auto nearest = static_cast<float>(value);
  const auto bits = std::bit_cast<std::uint32_t>(nearest);
  if (nearest == value || std::isnan(value) || (bits & 1) != 0) return nearest;
  return std::bit_cast<float>(std::fabs(nearest) < std::fabs(value) ? bits + 1 : bits - 1);
}

FOVEA_HD double sticky_double(std::uint64_t whole) {
  constexpr std::uint64_t kLowBits = 0x7ff;
  return static_cast<double>(
      whole >> 53 == 0 || (whole & kLowBits) == 0 ? whole : (whole & ~kLowBits) | (kLowBits + 1));
}

/// The number that, stored in the usual way, is `value` cast to this type.
template <class Real>
FOVEA_HD Real cast_value(Real value, DType to, bool toward_zero) {
  if (to == DType::boolean) return value != 0 && !std::isnan(value) ? 1 : 0;
  if (sizeof(Real) == 8 && (to == DType::float16 || to == DType::bfloat16)) return sticky_float(value);
  return toward_zero && !is_floating(to) ? std::trunc(value) : value;
}

/// Whether float64 may not hold its values.
constexpr bool is_wide_integer(DType dtype) { return dtype == DType::int64 || dtype == DType::uint64; }

/// From the bits of one wide integer type to those of one.
FOVEA_HD std::uint64_t cast_wide(std::uint64_t bits, DType from, DType to) {
  if (from == to || bits >> 63 == 0) return bits;
  return to == DType::uint64 ? 0 : ~std::uint64_t{0} >> 1;
}

/// The value to cast in place of a wide integer's.
FOVEA_HD double wide_value(std::uint64_t bits, DType from, DType to) {
  const bool is_negative = from == DType::int64 && bits >> 63 != 0;
  const std::uint64_t magnitude = is_negative ? 0 - bits : bits;
  return (to == DType::float64 ? static_cast<double>(magnitude) : sticky_double(magnitude)) *
         (is_negative ? -1 : 1);
}

struct ChannelNorm {
  double mean = 0;
  double deviation = 1;
};

FOVEA_HD double normalized(double x, double divisor, ChannelNorm norm) {
  return (x / divisor - norm.mean) / norm.deviation;
}

}  // namespace fovea
