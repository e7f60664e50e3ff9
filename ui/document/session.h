#pragma once

#include "ui/document/comparison.h"
#include "ui/document/element_maps.h"
#include "ui/document/glimpse_editor.h"
#include "ui/document/picker.h"

namespace fovea::ui {

/// The state that the panels of one window share. They talk to it, never to each other.
struct Session {
  explicit Session(const Backend& backend) : results(document, backend) {}

  Document document;
  Results results;
  Picker picker{document, results};
  GlimpseEditor glimpses{document, results};
  ElementMaps element_maps{document};
  Comparison comparison{document, results};

  /// Calls `refresh` whenever the workspace, the selection or a result changes.
  template <class Receiver, class Slot>
  void on_change(Receiver* receiver, Slot refresh) {
    QObject::connect(&document, &Document::changed, receiver, refresh);
    QObject::connect(&results, &Results::changed, receiver, refresh);
  }
};

}  // namespace fovea::ui
