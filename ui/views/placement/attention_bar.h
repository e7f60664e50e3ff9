#pragma once

#include <QTimer>
#include <QWidget>

#include "ui/document/session.h"

class QLabel;
class QSlider;
class QToolButton;

namespace fovea::ui {

class Segments;

/// Under a glimpse step's views: what each side shows, and the timeline.
class AttentionBar : public QWidget {
  Q_OBJECT

 public:
  explicit AttentionBar(Session& session);

 private:
  void refresh();
  void play(bool playing);
  void go_to(Index step);

  Session& session_;
  Segments* input_;
  Segments* output_;
  QToolButton* play_;
  QSlider* timeline_;
  QLabel* position_;
  QTimer clock_;
};

}  // namespace fovea::ui
