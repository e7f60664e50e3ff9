#pragma once

#include "core/offers/generators.h"

namespace fovea {

GeneratorsOffer generators_offer();

}  // namespace fovea
