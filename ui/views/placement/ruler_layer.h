#pragma once

#include "ui/canvas/canvas.h"
#include "ui/document/glimpse_editor.h"

namespace fovea::ui {

/// Rulers along the top and left, in the units that places are read in, or else in pixels.
class RulerLayer : public Layer {
 public:
  static constexpr QMarginsF kRoom{54, 30, 14, 8};

  RulerLayer(Canvas& canvas, GlimpseEditor& editor) : canvas_(canvas), editor_(editor) {}
  void paint(QPainter& painter) override;

 private:
  Canvas& canvas_;
  GlimpseEditor& editor_;
};

}  // namespace fovea::ui
