#pragma once

#include "ui/canvas/canvas.h"
#include "ui/document/picker.h"

namespace fovea::ui {

/// Picks the element under the mouse or the arrow keys, and lights up what it is related to.
class PickTool : public Layer {
 public:
  PickTool(Canvas& canvas, Picker& picker);

  /// For a canvas that shows neither an input nor the output. Pointing then only reads values out.
  static constexpr int kNoSide = -2;

  /// The input that the canvas shows, or kOutput.
  int side() const { return side_; }
  void set_side(int side) { side_ = side; }

  void paint(QPainter& painter) override;
  bool press(const QMouseEvent& event) override;
  bool move(const QMouseEvent& event) override;
  void leave() override;
  bool key(const QKeyEvent& event) override;
  bool is_exported() const override { return false; }

 private:
  std::optional<Pick> pick_at(QPointF point) const;
  void show_readout(const QString& text) const;
  void outline(QPainter& painter, const Box& box, const QColor& colour) const;

  Canvas& canvas_;
  Picker& picker_;
  int side_ = kOutput;
};

/// The rows and columns that an arrow key moves by: one, or ten with Shift.
std::optional<std::pair<Index, Index>> arrow_step(const QKeyEvent& event);

}  // namespace fovea::ui
