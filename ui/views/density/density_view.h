#pragma once

#include "ui/tools/offer_view.h"

namespace fovea::ui {

/// The draws' distribution, and the neighbouring seeds.
OfferView* make_density_view(Session& session, const StageParts& stage);

}  // namespace fovea::ui
