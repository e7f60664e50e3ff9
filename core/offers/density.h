#pragma once

#include <functional>

#include "core/op/call.h"

namespace fovea {

/// The distribution that an op's output is drawn from.
struct Density {
  std::function<double(double)> at;
  double mean = 0;
  double deviation = 0;
  double lo = 0;  ///< The interval worth drawing.
  double hi = 0;
};

struct DensityOffer {
  std::function<Density(const Signature&)> density;
};

}  // namespace fovea
