#pragma once

#include "ui/document/results.h"
#include "ui/widgets/segments.h"

class QMenu;

namespace fovea::ui {

/// Chooses the backend, here and in a menu. One that cannot run is disabled, and its tooltip says why.
class BackendSwitch : public Segments {
  Q_OBJECT

 public:
  BackendSwitch(Results& results, const std::vector<const Backend*>& backends, QMenu& menu);

 private:
  Job probe_;
};

}  // namespace fovea::ui
