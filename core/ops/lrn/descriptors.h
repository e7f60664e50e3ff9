#pragma once

#include "core/offers/identification.h"

namespace fovea {

Identification identify_lrn();

}  // namespace fovea
