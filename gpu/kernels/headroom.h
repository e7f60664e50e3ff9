#pragma once

#include <cmath>
#include <limits>
#include "gpu/runtime/grid.h"

namespace fovea::gpu {

/// Float32 sums of values near the largest float, such as a mask's, would overflow on the way. So their
/// weights are divided by a power of two, which rounds nothing, and the result is multiplied by it again.
class Headroom {
 public:
  FOVEA_HD constexpr explicit Headroom(double factor = 1)
      : factor_(static_cast<float>(factor)), most_(std::numeric_limits<float>::max() / factor_) {}

  template <class Real>
  FOVEA_HD Real shrunk(Real weight) const {
    return weight / factor_;
  }

  FOVEA_DEVICE double restored(double sum) const { return sum * factor_; }
  FOVEA_DEVICE float restored(float sum) const {
    // Rounding alone must not take a sum past the largest float.
    constexpr float kSlack = 1 - 1e-5F;
    const bool is_just_over = std::abs(sum) > most_ && std::abs(sum) * kSlack <= most_;
    return (is_just_over ? std::copysign(most_, sum) : sum) * factor_;
  }

 private:
  float factor_;
  float most_;
};

}  // namespace fovea::gpu
