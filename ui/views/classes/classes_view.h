#pragma once

#include "ui/tools/offer_view.h"

namespace fovea::ui {

/// Logits as bars, in place of the input.
OfferView* make_classes_view(Session& session, const StageParts& stage);

}  // namespace fovea::ui
