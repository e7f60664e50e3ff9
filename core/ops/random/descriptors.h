#pragma once

#include "core/offers/identification.h"
#include "core/op/op.h"
#include "core/ops/random/distribution.h"

namespace fovea {

Op describe_stateless_multinomial();

Identification identify_fill(Distribution distribution);

}  // namespace fovea
