#pragma once

#include "core/offers/taps.h"
#include "core/op/op.h"
#include "core/placement/mesh.h"

namespace fovea {

Explanation explain_grid_sample(const Call& call, const Dims& at, const Context& context);
Explanation explain_grid_gradient(const Call& call, const Dims& at, const Context& context);
/// For the gradient ops too.
std::vector<Box> grid_feeds(const Call& call, int input, const Dims& at);

TapsOffer grid_taps_offer();
MeshOffer grid_mesh_offer();

}  // namespace fovea
