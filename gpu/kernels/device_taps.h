#pragma once

#include "core/sampling/taps.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/divisor.h"

namespace fovea::gpu {

/// An axis's taps, as a kernel reads them.
struct DeviceTaps {
  const Tap* taps;
  const Index* starts;

  FOVEA_DEVICE Range of(Index output) const { return {load(starts + output), load(starts + output + 1)}; }
  FOVEA_DEVICE Tap operator()(Index i) const { return load(taps + i); }
};

/// Holds them on the device.
struct UploadedTaps {
  DeviceArray<Tap> taps;
  DeviceArray<Index> starts;

  explicit UploadedTaps(const AxisTaps& axis) : taps(uploaded(axis.taps)), starts(uploaded(axis.starts)) {}
  DeviceTaps view() const { return {taps.data(), starts.data()}; }
};

/// `ImageGeometry::pixel` without a division.
class PixelFinder {
 public:
  explicit PixelFinder(const ImageGeometry& images)
      : depth_(images.x_stride()),
        width_(images.width),
        height_(images.height),
        planes_(images.channels_first ? images.channels : 1) {}

  FOVEA_DEVICE Pixel operator()(Index flat) const {
    const Division pixel = depth_.divide(flat);
    const Division row = width_.divide(pixel.quotient);
    const Division plane = height_.divide(row.quotient);
    const Division image = planes_.divide(plane.quotient);
    return {image.quotient, plane.remainder, row.remainder, pixel.remainder + image.remainder};
  }

 private:
  Divisor depth_;
  Divisor width_;
  Divisor height_;
  Divisor planes_;
};

}  // namespace fovea::gpu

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

  FOVEA_DEVICE Value start_across() const { return 0; }
  FOVEA_DEVICE Value start_down() const { return 0; }
  // Doubles are not fused, so that a sum which is rounded to a byte is the very same as the host's.
  FOVEA_DEVICE Value add_across(Value sum, Weight weight, Value value) const {
    return sizeof(Value) == 4 ? std::fma(weight, value, sum) : sum + weight * value;
  }
  FOVEA_DEVICE Value add_down(Value sum, Weight weight, Value row) const {
    return add_across(sum, weight, row);
  }
  FOVEA_DEVICE Value finished(Value sum) const { return sum; }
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
