#pragma once

#include <functional>

#include "core/op/call.h"
#include "core/tensor/index_map.h"

namespace fovea {

/// A step that one might take to undo this one.
struct WayBack {
  std::string label;
  std::string op;
  Arguments arguments;
};

/// Of an op that only moves the elements of its first input.
struct MovesOffer {
  std::function<IndexMap(const Signature&)> source_index;
  /// Whether an output element reads past the end of an axis, into the next slice. Optional.
  std::function<std::function<bool(Index flat)>(const Signature&)> spills;
  std::function<std::vector<WayBack>(const Signature&)> ways_back;  ///< Optional.
};

}  // namespace fovea
