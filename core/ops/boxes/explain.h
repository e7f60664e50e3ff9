#pragma once

#include "core/offers/taps.h"
#include "core/op/op.h"
#include "core/placement/mesh.h"

namespace fovea {

Explanation explain_box_sample(const Call& call, const Dims& at, const Context& context);
Explanation explain_box_gradient(const Call& call, const Dims& at, const Context& context);
/// For the gradient ops too.
std::vector<Box> box_feeds(const Call& call, int input, const Dims& at);

TapsOffer box_taps_offer();
MeshOffer box_mesh_offer(const std::string& alignment);

}  // namespace fovea
