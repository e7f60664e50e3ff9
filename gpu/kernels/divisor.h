#pragma once

#include <algorithm>
#include <bit>
#include <type_traits>
#include "gpu/runtime/grid.h"

namespace fovea::gpu {

template <class Offset>
struct DivisionOf {
  Offset quotient;
  Offset remainder;
};

/// Divides by a number known before the launch with one multiplication, since a GPU has no divider. Exact for
/// every dividend that is not negative (Granlund and Montgomery 1994).
template <class Offset>
class DivisorOf {
 public:
  DivisorOf() = default;
  /// An extent of 0 has nothing to divide, and counts as 1.
  explicit DivisorOf(Index value)
      : value_(static_cast<Offset>(std::max<Index>(value, 1))),
        shift_(std::bit_width(static_cast<Word>(value_ - 1))) {
    __extension__ using Wide = unsigned __int128;
    multiplier_ = static_cast<Word>((((Wide{1} << shift_) - value_) << 8 * sizeof(Word)) / value_ + 1);
  }

  FOVEA_HD Offset value() const { return value_; }

  FOVEA_DEVICE DivisionOf<Offset> divide(Offset dividend) const {
    const auto n = static_cast<Word>(dividend);
    const auto quotient = static_cast<Offset>((high_product(n, multiplier_) + n) >> shift_);
    return {quotient, dividend - quotient * value_};
  }

 private:
  using Word = std::make_unsigned_t<Offset>;

  Offset value_ = 1;
  int shift_ = 0;
  Word multiplier_ = 1;
};

using Division = DivisionOf<Index>;
using Divisor = DivisorOf<Index>;

/// Calls `visit` with an integer of a type for offsets that reach so far.
template <class Visit>
void visit_offsets(Index reach, Visit visit) {
  reach <= most_narrow_offset() ? visit(int{}) : visit(Index{});
}

/// Whether `position` is from 0 up to `count`, in one comparison.
template <class Offset>
FOVEA_DEVICE bool is_within(Offset position, Offset count) {
  return static_cast<std::make_unsigned_t<Offset>>(position) <
         static_cast<std::make_unsigned_t<Offset>>(count);
}

}  // namespace fovea::gpu
