#pragma once

#include "core/offers/identification.h"
#include "core/op/op.h"

namespace fovea {

Op describe_periodic_resample();
Op describe_periodic_resample_grad();

Identification identify_periodic();
Identification identify_shuffle();

}  // namespace fovea
