#pragma once

#include "core/ops/resize/resize.h"

namespace fovea {

/// What a convention's rule for one axis can depend on.
struct ResizedAxis {
  Index inputs = 0;
  Index outputs = 0;
  bool both_shrink = false;  ///< Whether neither axis of the image grows.
  bool is_uint8 = false;
};

/// For settled options. Each formula rounds where its library does, since that decides ties.
SamplingRule sampling_rule(const ResizeOptions& options, const ResizedAxis& axis);

}  // namespace fovea
