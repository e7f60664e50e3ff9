#pragma once

#include <QWidget>

#include "core/render/plane.h"

class QGridLayout;

namespace fovea::ui {

/// A slider and a field for each axis that a plane shows one position of.
class AxisSliders : public QWidget {
  Q_OBJECT

 public:
  AxisSliders();

  /// `names` are the axes', from the first on.
  void show_plane(const Plane& plane, const QStringList& names);

 signals:
  /// A typed position may be out of range.
  void moved(int axis, Index position);

 private:
  void add_row(int axis, Index extent, const QString& name);

  QGridLayout* rows_;
  std::pair<std::vector<std::pair<int, Index>>, QStringList> shown_;
};

}  // namespace fovea::ui
