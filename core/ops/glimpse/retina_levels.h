#pragma once

#include <functional>
#include <vector>
#include "core/op/call.h"
#include "core/ops/glimpse/fill.h"

namespace fovea {

/// The plain glimpses that one level of a retina averages.
struct RetinaLevel {
  Index number;
  GlimpseGeometry wide;
  std::vector<Window> windows;
  Fill fill;
};

void for_retina_levels(const Call& call, const Context& context,
                       const std::function<void(const RetinaLevel&)>& work);

}  // namespace fovea
