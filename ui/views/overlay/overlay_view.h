#pragma once

#include "ui/tools/offer_view.h"

namespace fovea::ui {

/// Lays any selected tensor or result over an image, with the controls for that.
OfferView* make_overlay_view(Session& session, const StageParts& stage);

}  // namespace fovea::ui
