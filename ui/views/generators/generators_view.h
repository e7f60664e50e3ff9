#pragma once

#include "ui/tools/offer_view.h"

namespace fovea::ui {

/// One seed in every framework, and which elements stay when the shape, the type or the card changes.
OfferView* make_generators_view(Session& session, const StageParts& stage);

}  // namespace fovea::ui
