#pragma once

#include "core/offers/identification.h"

namespace fovea {

Identification identify_glimpse();
Identification identify_retina();

}  // namespace fovea
