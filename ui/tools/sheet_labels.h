#pragma once

#include <functional>

#include "ui/canvas/canvas.h"

namespace fovea::ui {

/// Names each tile of a sheet, in the gap below it or else on it.
class SheetLabels : public Layer {
 public:
  SheetLabels(Canvas& canvas, std::function<void(Index)> clicked)
      : canvas_(canvas), clicked_(std::move(clicked)) {}

  void show(const Tensor& sheet, const QStringList& labels);
  void paint(QPainter& painter) override;
  bool press(const QMouseEvent& event) override;
  double room_under_tiles(const QFont& font, double width) const override;

 protected:
  bool is_shown() const { return sheet_ && canvas_.picture().tensor == sheet_; }
  virtual void paint_label(QPainter& painter, const QRectF& tile, Index number) const;

  Canvas& canvas_;
  QStringList labels_;

 private:
  std::function<void(Index)> clicked_;
  Tensor sheet_;
};

}  // namespace fovea::ui
