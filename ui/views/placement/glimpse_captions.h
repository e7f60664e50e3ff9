#pragma once

#include "ui/document/session.h"
#include "ui/tools/image_tiles.h"
#include "ui/tools/tile_captions.h"

namespace fovea::ui {

/// Gives each patch of the output its colour, its place and the image's edge.
class GlimpseCaptions : public Layer {
 public:
  GlimpseCaptions(Canvas& canvas, Session& session) : canvas_(canvas), session_(session) {}

  void paint(QPainter& painter) override;
  bool press(const QMouseEvent& event) override;

 private:
  /// Null unless the canvas shows the patches of this result.
  const StepResult* shown_glimpses() const;
  void paint_image_edge(QPainter& painter, const QRectF& patch, const Footprint& footprint,
                        const ImageGeometry& image) const;

  Canvas& canvas_;
  Session& session_;
};

}  // namespace fovea::ui
