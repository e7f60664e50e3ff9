#pragma once

#include "core/op/backend.h"

namespace fovea {

/// Always there; `unavailable_reason` tells whether it can run.
const Backend& cuda_backend();

}  // namespace fovea
