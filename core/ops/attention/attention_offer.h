#pragma once

#include "core/offers/attention.h"

namespace fovea {

AttentionOffer attention_offer();

}  // namespace fovea
