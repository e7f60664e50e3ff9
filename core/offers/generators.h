#pragma once

#include "core/op/call.h"
#include "core/op/param.h"

namespace fovea {

/// A call with some of its arguments changed.
struct Variation {
  std::string label;
  Arguments arguments;  ///< All of them.
};

/// Of an op that draws numbers as each of several frameworks does.
struct GeneratorsOffer {
  /// The same seed and shape in each framework.
  std::function<std::vector<Variation>(const Signature&)> frameworks;
  /// Changes after which one might expect the same numbers: a larger shape, another type, another card.
  std::function<std::vector<Variation>(const Signature&)> changes;
};

}  // namespace fovea
