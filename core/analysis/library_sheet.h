#pragma once

#include "core/base/context.h"
#include "core/op/call.h"

namespace fovea {

/// Libraries that give the very same values.
struct LibraryGroup {
  Lines libraries;
  Lines labels;  ///< The same, each with any choice that it lacks replaced: "jax (linear)".
  double largest_difference = 0;
};

/// One image through every library. The call's own comes first.
struct LibrarySheet {
  std::vector<LibraryGroup> groups;
  Tensor results;      ///< float32, one image a group.
  Tensor differences;  ///< float32 `[groups,H,W]`: from the first group, the largest over the channels.
};

/// For an op with a `LibrariesOffer`. `given` are the arguments that the user set, so that each library keeps
/// its own defaults for the rest.
LibrarySheet compare_libraries(const Call& call, const Arguments& given, const Context& context);

}  // namespace fovea
