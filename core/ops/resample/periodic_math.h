#pragma once

#include "core/tensor/index_map.h"

namespace fovea {

struct PeriodicAxis {
  Index in = 1;      ///< T
  Index out = 1;     ///< S
  Index factor = 1;  ///< g = ceil(S / T)
  Index weight = 1;  ///< G, the product of the factors before this axis
  Index stride = 1;  ///< In the input.
};

/// `periodic_resample` between two known shapes.
struct PeriodicGeometry {
  int rank = 0;
  int free = 0;
  Index phases = 1;             ///< The product of all factors.
  PeriodicAxis axes[kMaxRank];  // NOLINT(modernize-avoid-c-arrays): device code cannot call std::array

  /// The source's position along the free axis, which can pass that axis's end.
  FOVEA_HD Index free_position(Index out_flat) const {
    Index position = 0;
    for (int i = rank - 1; i >= 0; out_flat /= axes[i--].out) {
      const Index s = out_flat % axes[i].out;
      position += i == free ? s : axes[free].out * axes[i].weight * (s % axes[i].factor);
    }
    return position;
  }

  FOVEA_HD IndexMap map() const {
    IndexMap map;
    map.rank = rank;
    for (int i = 0; i < rank; ++i) {
      const PeriodicAxis& a = axes[i];
      map.axes[i] = {a.out, a.stride, 1, 0, a.factor, axes[free].out * a.weight * axes[free].stride};
    }
    return map;
  }

  /// Calls `visit` with the flat position of each output element that reads this input element.
  template <class Visit>
  FOVEA_HD void for_readers(Index in_flat, Visit&& visit) const {
    const PeriodicAxis& q = axes[free];
    // An element is also read by positions past the end of each earlier slice that reach this far.
    for (Index position = in_flat / q.stride % q.in, slice = in_flat - position * q.stride;
         position < q.out * phases && slice >= 0; position += q.in, slice -= q.in * q.stride) {
      Index out_flat = 0;
      bool exists = true;
      for (int i = 0; i < rank && exists; ++i) {
        const PeriodicAxis& a = axes[i];
        const Index s = i == free
                            ? position % q.out
                            : slice / a.stride % a.in * a.factor + position / q.out / a.weight % a.factor;
        exists = s < a.out;
        out_flat = out_flat * a.out + s;
      }
      if (exists) visit(out_flat);
    }
  }
};

}  // namespace fovea
