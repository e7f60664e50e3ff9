#pragma once

#include "ui/tools/offer_view.h"

namespace fovea::ui {

/// Where each element goes, in place of the values.
OfferView* make_element_map_view(Session& session, const StageParts& stage);

}  // namespace fovea::ui
