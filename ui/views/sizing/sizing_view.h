#pragma once

#include "ui/tools/offer_view.h"

namespace fovea::ui {

/// A handle on the output's corner, and other ways to give its size.
OfferView* make_sizing_view(Session& session, const StageParts& stage);

}  // namespace fovea::ui
