#pragma once

#include "ui/tools/offer_view.h"

namespace fovea::ui {

/// The picked pixel's sample and weights, on the input and as plots.
OfferView* make_taps_view(Session& session, const StageParts& stage);

}  // namespace fovea::ui
