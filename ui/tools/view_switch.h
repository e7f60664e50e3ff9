#pragma once

#include "ui/document/session.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/segments.h"

namespace fovea::ui {

/// Chooses between the selected step's values and its special view, and then calls `chosen`.
inline Segments* make_view_switch(Session& session, const QString& special,
                                  const std::function<void()>& chosen) {
  auto* segments = new Segments({QObject::tr("Values"), special});
  describe(segments, QObject::tr("View"));
  QObject::connect(segments, &Segments::chosen, segments, [&session, chosen](int index) {
    session.view.steps[session.document.current()].special = index == 1;
    chosen();
  });
  return segments;
}

}  // namespace fovea::ui
