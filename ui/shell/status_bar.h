#pragma once

#include <QStatusBar>
#include <QTimer>

#include "ui/document/session.h"

class QLabel;
class QProgressBar;

namespace fovea::ui {

/// The exact value under the mouse, the progress of long work, and what the backend runs on.
class StatusBar : public QStatusBar {
  Q_OBJECT

 public:
  /// `channel_axis` gives the axis that a side shows as colours, or -1.
  StatusBar(Session& session, std::function<int(int side)> channel_axis);

  /// Stops all the work that would show here.
  static void cancel_work();

 private:
  void show_readout();
  void show_progress();

  Session& session_;
  std::function<int(int)> channel_axis_;
  QLabel* readout_;
  QWidget* working_;
  QLabel* activity_;
  QProgressBar* progress_;
  QLabel* backend_;
  QTimer poll_;
};

}  // namespace fovea::ui
