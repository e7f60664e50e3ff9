#pragma once

#include "core/base/basics.h"

namespace fovea {

/// What one output axis adds to the source's flat position. The position along the axis is split into three
/// digits, each with its own stride, which covers transposes, block shuffles and periodic resampling.
struct AxisRule {
  Index extent = 1;
  Index high_stride = 0;
  Index middle_radix = 1;
  Index middle_stride = 0;
  Index low_radix = 1;
  Index low_stride = 0;

  Index offset(Index position) const {
    const Index upper = position / low_radix;
    return upper / middle_radix * high_stride + upper % middle_radix * middle_stride +
           position % low_radix * low_stride;
  }
};

/// Where each element of a rearranged tensor comes from.
struct IndexMap {
  int rank = 0;
  AxisRule axes[kMaxRank];  // NOLINT(modernize-avoid-c-arrays): device code cannot call std::array

  Index first = 0;

  Index source(Index flat) const {
    Index sum = first;
    for (int axis = rank - 1; axis >= 0; --axis) {
      sum += axes[axis].offset(flat % axes[axis].extent);
      flat /= axes[axis].extent;
    }
    return sum;
  }
};

/// The map that reads a tensor of `dims` stored with `strides`.
inline IndexMap strided_map(const Dims& dims, const Dims& strides) {
  IndexMap map{.rank = static_cast<int>(dims.size())};
  for (int axis = 0; axis < map.rank; ++axis) map.axes[axis] = {dims[axis], strides[axis]};
  return map;
}

}  // namespace fovea
