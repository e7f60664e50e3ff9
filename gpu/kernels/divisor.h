#pragma once

#include <bit>

#include "gpu/runtime/grid.h"

namespace fovea::gpu {

struct Division {
  Index quotient;
  Index remainder;
};

/// Divides by a number known before the launch with one multiplication, since a GPU has no divider. Exact for
/// every dividend from 0 to 2^63 - 1 (Granlund and Montgomery 1994).
class Divisor {
 public:
  Divisor() = default;
  /// An extent of 0 has nothing to divide, and counts as 1.
  explicit Divisor(Index value)
      : value_(std::max<Index>(value, 1)), shift_(std::bit_width(static_cast<std::uint64_t>(value_ - 1))) {
    __extension__ using Wide = unsigned __int128;
    multiplier_ = static_cast<std::uint64_t>((((Wide{1} << shift_) - value_) << 64) / value_ + 1);
  }

  FOVEA_HD Index value() const { return value_; }

  FOVEA_DEVICE Division divide(Index dividend) const {
    const auto n = static_cast<std::uint64_t>(dividend);
    const auto quotient = static_cast<Index>((high_product(n, multiplier_) + n) >> shift_);
    return {quotient, dividend - quotient * value_};
  }

 private:
  Index value_ = 1;
  int shift_ = 0;
  std::uint64_t multiplier_ = 1;
};

}  // namespace fovea::gpu
