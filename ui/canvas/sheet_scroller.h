#pragma once

#include <QScrollBar>

#include "ui/canvas/canvas.h"

namespace fovea::ui {

/// The scroll bar of a canvas, while that shows a contact sheet.
class SheetScroller : public QScrollBar {
 public:
  explicit SheetScroller(Canvas& canvas);

 private:
  void follow_canvas();
  /// The cells in one unit of the bar.
  double unit() const;

  Canvas& canvas_;
};

}  // namespace fovea::ui
