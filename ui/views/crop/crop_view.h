#pragma once

#include "ui/tools/offer_view.h"

namespace fovea::ui {

/// A box on the input, whose inside the step keeps.
OfferView* make_crop_view(Session& session, const StageParts& stage);

}  // namespace fovea::ui
