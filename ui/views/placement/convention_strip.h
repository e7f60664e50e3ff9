#pragma once

#include <QWidget>

#include <QTimer>
#include "ui/canvas/canvas.h"
#include "ui/document/session.h"

class QBoxLayout;

namespace fovea::ui {

/// Under the stage: the image with its boxes under each plausible format, of which one click chooses one.
class ConventionStrip : public QWidget {
  Q_OBJECT

 public:
  /// The canvas shows the image.
  ConventionStrip(Session& session, const Canvas& canvas);

 private:
  void refresh();
  void rebuild();
  void choose(const Arguments& arguments);

  Session& session_;
  const Canvas& canvas_;
  QBoxLayout* choices_;
  QTimer rest_;
  std::tuple<Picture, Tensor, Arguments> shown_;
};

}  // namespace fovea::ui
