#include "ui/views/offer_views.h"

#include "ui/views/attention/attention_view.h"
#include "ui/views/classes/classes_view.h"
#include "ui/views/crop/crop_view.h"
#include "ui/views/density/density_view.h"
#include "ui/views/element_map/element_map_view.h"
#include "ui/views/generators/generators_view.h"
#include "ui/views/libraries/libraries_view.h"
#include "ui/views/mesh/mesh_view.h"
#include "ui/views/overlay/overlay_view.h"
#include "ui/views/placement/placement_view.h"
#include "ui/views/sizing/sizing_view.h"
#include "ui/views/taps/taps_view.h"

namespace fovea::ui {

std::vector<OfferView*> make_offer_views(Session& session, const StageParts& stage) {
  std::vector<OfferView*> views;
  for (const auto make : {make_mesh_view, make_placement_view, make_element_map_view, make_density_view,
                          make_generators_view, make_classes_view, make_sizing_view, make_taps_view,
                          make_libraries_view, make_crop_view, make_attention_view, make_overlay_view})
    views.push_back(make(session, stage));
  return views;
}

}  // namespace fovea::ui
