#pragma once

#include <QWidget>

#include "ui/document/session.h"

class QComboBox;
class QLabel;

namespace fovea::ui {

class Segments;

/// Where a glimpse step's locations come from and go to, and how they are read.
class LocationsPanel : public QWidget {
  Q_OBJECT

 public:
  explicit LocationsPanel(Session& session);

 private:
  void refresh();
  void change_reading();

  Session& session_;
  std::vector<PathAxes> readings_;
  QWidget* reading_;
  QWidget* formats_ = nullptr;
  QComboBox* axes_;
  Segments* order_;
  QLabel* error_;
};

}  // namespace fovea::ui
