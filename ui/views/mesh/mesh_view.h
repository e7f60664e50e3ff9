#pragma once

#include "ui/tools/offer_view.h"

namespace fovea::ui {

/// Where boxes, thetas and grids sample the input: bins, points and meshes, and arrows for what moves them.
OfferView* make_mesh_view(Session& session, const StageParts& stage);

}  // namespace fovea::ui
