#pragma once

#include <QWidget>

#include "core/render/plane.h"

class QLabel;
class QLineEdit;

namespace fovea::ui {

/// Takes an index as NumPy writes it, and otherwise shows the slice that the sliders pick.
class IndexField : public QWidget {
  Q_OBJECT

 public:
  IndexField();

  void show_plane(const Plane& plane);
  void start_typing();

 signals:
  /// `is_single` tells for each axis whether it was given an integer.
  void entered(const Box& box, const std::vector<bool>& is_single);
  void kept(const QString& index);

 private:
  bool enter();

  Dims dims_;
  QString slice_;
  QLineEdit* edit_;
  QLabel* error_;
};

}  // namespace fovea::ui
