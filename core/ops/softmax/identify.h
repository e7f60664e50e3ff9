#pragma once

#include "core/offers/identification.h"

namespace fovea {

/// The axis, a scale of the logits, and trailing axes that were flattened into one.
Identification identify_softmax(bool is_logarithm);

}  // namespace fovea
