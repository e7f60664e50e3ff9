#pragma once

#include "ui/canvas/canvas.h"

namespace fovea::ui {

struct TileCaption {
  QRectF tile;
  QStringList texts;  ///< From the longest form to the shortest.
};

/// Writes the longest form that fits under every tile.
void paint_tile_captions(QPainter& painter, const Canvas& canvas, const std::vector<TileCaption>& captions);

/// Says which tile of a grid is which.
class TileIndices : public Layer {
 public:
  explicit TileIndices(Canvas& canvas) : canvas_(canvas) {}

  void show(bool is_shown, const QStringList& axis_names) {
    is_shown_ = is_shown;
    axis_names_ = axis_names;
  }
  void paint(QPainter& painter) override;

 private:
  Canvas& canvas_;
  bool is_shown_ = true;
  QStringList axis_names_;
};

}  // namespace fovea::ui
