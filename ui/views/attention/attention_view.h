#pragma once

#include "ui/tools/offer_view.h"

namespace fovea::ui {

/// A transformer's attention: the image to pick a query on, and controls for the layer and the heads.
OfferView* make_attention_view(Session& session, const StageParts& stage);

}  // namespace fovea::ui
