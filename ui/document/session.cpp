#include "ui/document/session.h"

namespace fovea::ui {

Session::Session(const Backend& backend, const std::vector<const Backend*>& offered)
    : backends(offered), results(document, backend) {
  QObject::connect(&document, &Document::changed, &prompts, [this] { prompts.follow(document.workspace()); });
}

Snapshot Session::snapshot() const {
  return {document.workspace(), document.current(),  &results.backend(),   view,
          glimpses.image(),     glimpses.selected(), picker.pinned_pick(), comparison.request()};
}

void Session::restore(const Snapshot& snapshot) {
  // By way of an empty workspace, since the new one's ids may be those of other nodes in the old.
  comparison.close();
  document.replace({}, 0);
  prompts.leave_workspace();
  view = snapshot.view;
  results.set_backend(*snapshot.backend);
  document.replace(snapshot.workspace, snapshot.selected);
  glimpses.resume(snapshot.image, snapshot.glimpse);
  if (snapshot.pinned) picker.resume(*snapshot.pinned);
  if (snapshot.comparison) comparison.resume(*snapshot.comparison);
}

}  // namespace fovea::ui
