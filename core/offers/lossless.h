#pragma once

#include <functional>

#include "core/op/call.h"

namespace fovea {

struct LosslessOffer {
  /// Settings that lose no element of this data.
  std::function<std::vector<Arguments>(const Spec& data, const Arguments& current)> settings;
};

}  // namespace fovea
