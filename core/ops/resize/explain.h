#pragma once

#include "core/offers/taps.h"
#include "core/op/op.h"

namespace fovea {

Explanation explain_resize(const Call& call, const Dims& at, const Context& context);
std::vector<Box> resize_feeds(const Call& call, int input, const Dims& at);
TapsOffer resize_taps_offer();

}  // namespace fovea
