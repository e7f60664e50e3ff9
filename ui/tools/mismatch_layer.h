#pragma once

#include "ui/canvas/canvas.h"
#include "ui/document/comparison.h"

namespace fovea::ui {

/// Rings the mismatches while they are few, outlines the explained element, and moves it with a click.
class MismatchLayer : public Layer {
 public:
  MismatchLayer(Canvas& canvas, Comparison& comparison);

  void paint(QPainter& painter) override;
  bool press(const QMouseEvent& event) override;

 private:
  /// Null unless the canvas is shaped as the error map.
  const Contrast* contrast() const;
  void outline(QPainter& painter, Index flat, const QColor& colour) const;

  Canvas& canvas_;
  Comparison& comparison_;
};

}  // namespace fovea::ui
