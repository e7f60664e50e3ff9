#include "ui/views/element_map/element_maps.h"
#include "core/offers/moves.h"

namespace fovea::ui {

ElementMaps::ElementMaps(Document& document) : document_(document) {
  connect(&document, &Document::changed, this, &ElementMaps::refresh);
  connect(&job_, &Job::settled, this, &ElementMaps::changed);
  connect(&job_, &Job::failed, this, [this](const QString& message) {
    map_.reset();
    failure_ = message;
  });
}

void ElementMaps::refresh() {
  const Signature* signature = document_.current_signature();
  const bool offered = signature && signature->op->offer<MovesOffer>();
  const auto before = std::exchange(
      requested_, offered ? std::tuple(document_.current(), signature->arguments(), signature->specs)
                          : decltype(requested_)());
  if (before == requested_) return;
  failure_.clear();
  if (std::get<NodeId>(before) != std::get<NodeId>(requested_)) {
    map_.reset();
    job_.cancel();
  }
  if (offered)
    job_.start([signature = *signature](const Context& context) { return map_elements(signature, context); },
               [this](const ElementMap& map) { map_ = map; });
  emit changed();
}

}  // namespace fovea::ui
