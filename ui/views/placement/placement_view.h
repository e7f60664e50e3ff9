#pragma once

#include "ui/tools/offer_view.h"

namespace fovea::ui {

/// Footprints on the input, with their paths, heat maps and table.
OfferView* make_placement_view(Session& session, const StageParts& stage);

}  // namespace fovea::ui
