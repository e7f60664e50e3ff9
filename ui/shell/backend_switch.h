#pragma once

#include <QTimer>

#include "ui/document/results.h"
#include "ui/widgets/segments.h"

class QMenu;

namespace fovea::ui {

/// Chooses the backend, here and in a menu. One that cannot run is disabled, and its tooltip says why.
/// While nothing is computed, it has them give their spare memory back.
class BackendSwitch : public Segments {
  Q_OBJECT

 public:
  BackendSwitch(Results& results, const std::vector<const Backend*>& backends, QMenu& menu);

 signals:
  /// Once for each backend.
  void broke_down(const QString& message);

 private:
  void show_availability(int index, const std::string& reason, const std::string& description);
  void probe();
  void look_after_backends();

  Results& results_;
  std::vector<const Backend*> backends_;
  QList<QAction*> actions_;
  QTimer idle_;
  Job probe_;
  Job releasing_;
};

}  // namespace fovea::ui
