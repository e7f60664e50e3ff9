#pragma once

#include <functional>

#include "core/op/call.h"

namespace fovea {

/// Of an op that reads only part of its main input, for benchmarks.
struct TrafficOffer {
  std::function<Index(const Call&)> bytes_read;
};

}  // namespace fovea
