#pragma once

#include <cmath>
#include "core/sampling/tap_sums.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/headroom.h"

namespace fovea::gpu {

template <class Offset, class Weight>
struct alignas(2 * std::max(sizeof(Offset), sizeof(Weight))) DeviceTap {
  Offset offset;  ///< Of the source, in elements.
  Weight weight;
};

/// The taps of each output along an axis. The first row has their counts and each later row one tap of each
/// output, so that adjacent threads read adjacent entries.
template <class Offset, class Weight>
struct TapTable {
  using Entry = DeviceTap<Offset, Weight>;

  Entry* entries;
  Offset outputs;

  FOVEA_DEVICE Offset count_of(Offset output) const { return load(&entries[output].offset); }
  FOVEA_HD Entry* place(Offset output, Offset tap) const { return entries + ((tap + 1) * outputs + output); }
};

/// The taps of one output.
template <class Offset, class Weight>
struct TapList {
  const DeviceTap<Offset, Weight>* first;
  Offset step;
  Offset count;

  FOVEA_DEVICE TapList(const TapTable<Offset, Weight>& table, Offset output)
      : first(table.place(output, 0)), step(table.outputs), count(table.count_of(output)) {}
  FOVEA_DEVICE DeviceTap<Offset, Weight> operator[](Offset tap) const { return load(first + tap * step); }
};

/// The arithmetic of `sum_taps` for floating values.
template <class Reader>
struct RealSums {
  using Offset = typename Reader::Offset;
  using Weight = typename Reader::Real;
  using Value = typename Reader::Real;

  Reader read;
  Headroom headroom;  ///< What the weights were divided by.

  FOVEA_DEVICE Value start_across() const { return 0; }
  FOVEA_DEVICE Value start_down() const { return 0; }
  // Doubles are not fused, so that a sum which is rounded to a byte is the very same as the host's.
  FOVEA_DEVICE Value add_across(Value sum, Weight weight, Value value) const {
    return sizeof(Value) == 4 ? std::fma(weight, value, sum) : sum + weight * value;
  }
  FOVEA_DEVICE Value add_down(Value sum, Weight weight, Value row) const {
    return add_across(sum, weight, row);
  }
  FOVEA_DEVICE Value finished(Value sum) const { return headroom.restored(sum); }
};

/// Sums along each row and then down, for several planes or channels that have the same taps. Lane `i` starts
/// at `starts[i]`.
template <class Sums, int Lanes, class List>
FOVEA_DEVICE Pack<typename Sums::Value, Lanes> sum_taps(const Sums& sums, const List& rows,
                                                        const List& columns,
                                                        const Pack<typename Sums::Offset, Lanes>& starts) {
  using Offset = typename Sums::Offset;
  Pack<typename Sums::Value, Lanes> totals;
  FOVEA_UNROLL
  for (int lane = 0; lane < Lanes; ++lane) totals[lane] = sums.start_down();
  FOVEA_ROLLED
  for (Offset i = 0; i < rows.count; ++i) {
    const auto row = rows[i];
    Pack<typename Sums::Value, Lanes> along;
    FOVEA_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) along[lane] = sums.start_across();
    FOVEA_UNROLL_TWICE
    for (Offset j = 0; j < columns.count; ++j) {
      const auto column = columns[j];
      FOVEA_UNROLL
      for (int lane = 0; lane < Lanes; ++lane)
        along[lane] =
            sums.add_across(along[lane], column.weight, sums.read(starts[lane] + row.offset + column.offset));
    }
    FOVEA_UNROLL
    for (int lane = 0; lane < Lanes; ++lane)
      totals[lane] = sums.add_down(totals[lane], row.weight, along[lane]);
  }
  FOVEA_UNROLL
  for (int lane = 0; lane < Lanes; ++lane) totals[lane] = sums.finished(totals[lane]);
  return totals;
}

/// Lanes that are worth having where so many planes or channels share their taps.
inline constexpr int kTapLanes = 4;
inline bool fills_lanes(Index sharers) { return sharers >= kTapLanes - 1; }

}  // namespace fovea::gpu
