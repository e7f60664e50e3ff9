#pragma once

#include <QWidget>

#include "ui/canvas/canvas.h"
#include "ui/document/session.h"

class QComboBox;
class QLabel;
class QSlider;

namespace fovea::ui {

class Segments;

/// Chooses the image that the selected map lies over and how it looks there, and turns its peaks into
/// glimpses.
class OverlayPanel : public QWidget {
  Q_OBJECT

 public:
  /// The canvas shows the map.
  OverlayPanel(Session& session, const Canvas& canvas);

 signals:
  void changed();

 private:
  void refresh();
  void choose_images(int option);
  void glimpse_at_peaks();
  void add_glimpses(NodeId images, const std::vector<Point>& shares);

  Session& session_;
  const Canvas& canvas_;
  std::vector<NodeId> options_;
  QComboBox* images_;
  QWidget* looks_;
  QSlider* opacity_;
  Segments* sampling_;
  QLabel* note_;
  Job job_{tr("Finding peaks")};
};

}  // namespace fovea::ui
