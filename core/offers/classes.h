#pragma once

#include <functional>

#include "core/op/call.h"

namespace fovea {

/// Of an op whose output rows are classes drawn from the rows of its first input.
struct ClassesOffer {
  std::function<std::vector<double>(const Call&, Index row)> probabilities;
};

}  // namespace fovea
