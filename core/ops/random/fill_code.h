#pragma once

#include "core/offers/python_code.h"
#include "core/ops/random/distribution.h"

namespace fovea {

/// Each generator's own framework, as its users write it.
PythonOffer fill_code(Distribution distribution);

}  // namespace fovea
