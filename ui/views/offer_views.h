#pragma once

#include "ui/tools/offer_view.h"

namespace fovea::ui {

/// One of each kind, for the caller to own.
std::vector<OfferView*> make_offer_views(Session& session, const StageParts& stage);

}  // namespace fovea::ui
