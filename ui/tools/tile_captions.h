#pragma once

#include "ui/canvas/canvas.h"
#include "ui/document/session.h"

namespace fovea::ui {

/// Says which tile of a grid is which. Glimpses get their colour, their window and the image's edge.
class TileCaptions : public Layer {
 public:
  TileCaptions(Canvas& canvas, Session& session, bool shows_output)
      : canvas_(canvas), session_(session), shows_output_(shows_output) {}

  void paint(QPainter& painter) override;
  bool press(const QMouseEvent& event) override;

 private:
  struct Caption {
    QRectF tile;
    QStringList texts;  ///< From the longest form to the shortest.
  };
  /// Null unless the canvas shows the glimpses of this result.
  const StepResult* shown_glimpses() const;
  void paint_glimpses(QPainter& painter, const StepResult& result) const;
  void paint_indices(QPainter& painter) const;
  /// Writes the longest form that fits under every tile.
  void paint_captions(QPainter& painter, const std::vector<Caption>& captions) const;
  void paint_caption(QPainter& painter, const Caption& caption, qsizetype form) const;

  Canvas& canvas_;
  Session& session_;
  bool shows_output_;
};

}  // namespace fovea::ui
