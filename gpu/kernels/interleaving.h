#pragma once

#include "gpu/kernels/divisor.h"

namespace fovea::gpu {

/// Shares out the lines of a tensor that is read as [outer, length, inner]. Of a line's `lanes` threads, the
/// k-th takes packs k, k + lanes and so on, so that adjacent threads read adjacent memory. A pack is wider
/// than one element only where `inner` is 1.
class Interleaving {
 public:
  struct Share {
    Index outer;
    Index number;  ///< Among the threads of that outer position.
    Index first;
    int count;  ///< Of packs; 0 for a thread past the last.
  };

  Interleaving(Index outer, Index length, Index inner, Index lanes, int width = 1)
      : outer_(outer),
        slab_(length * inner),
        sharers_(lanes * inner),
        width_(width),
        whole_rounds_(static_cast<int>(slab_ / step())),
        rest_(slab_ % step()) {}

  FOVEA_HD Index threads() const { return outer_ * sharers_.value(); }
  /// Elements from one of a thread's packs to the next.
  FOVEA_HD Index step() const { return sharers_.value() * width_; }
  FOVEA_HD int most_packs() const { return whole_rounds_ + (rest_ > 0 ? 1 : 0); }

  FOVEA_DEVICE Share share_of(Index thread) const {
    const auto [outer, number] = sharers_.divide(thread);
    const Index start = number * width_;
    return {outer, number, outer * slab_ + start,
            outer < outer_ ? whole_rounds_ + (start < rest_ ? 1 : 0) : 0};
  }

 private:
  Index outer_;
  Index slab_;
  Divisor sharers_;
  int width_;
  int whole_rounds_;
  Index rest_;
};

}  // namespace fovea::gpu
