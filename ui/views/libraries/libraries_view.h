#pragma once

#include "ui/tools/offer_view.h"

namespace fovea::ui {

/// The same step in every library, beside the differences from its own.
OfferView* make_libraries_view(Session& session, const StageParts& stage);

}  // namespace fovea::ui
