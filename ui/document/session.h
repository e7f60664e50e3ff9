#pragma once

#include "ui/document/attention.h"
#include "ui/document/comparison.h"
#include "ui/document/picker.h"
#include "ui/document/prompts.h"

namespace fovea::ui {

/// All that it takes to show the same thing again.
struct Snapshot {
  Workspace workspace;
  NodeId selected = 0;
  const Backend* backend = &cpu_backend();
  ViewState view;
  Index image = 0;
  Index glimpse = -1;
  std::optional<Pick> pinned;
  std::optional<ComparisonRequest> comparison;
};

/// The state that the panels of one window share. They talk to it, never to each other.
struct Session {
  explicit Session(const Backend& backend, const std::vector<const Backend*>& offered = {});

  std::vector<const Backend*> backends;  ///< Those that the window offers.
  ViewState view;
  Prompts prompts;
  Document document;
  Results results;
  Picker picker{document, results};
  GlimpseEditor glimpses{document, results, view};
  Attention attention{document, results, glimpses, view};

  Comparison comparison{document, results};

  Snapshot snapshot() const;
  /// Starts a new history.
  void restore(const Snapshot& snapshot);

  /// Calls `refresh` whenever the workspace, the selection or a result changes.
  template <class Receiver, class Slot>
  void on_change(Receiver* receiver, Slot refresh) {
    QObject::connect(&document, &Document::changed, receiver, refresh);
    QObject::connect(&results, &Results::changed, receiver, refresh);
  }
};

}  // namespace fovea::ui
