#pragma once

#include "ui/document/session.h"
#include "ui/tools/image_tiles.h"
#include "ui/tools/tile_captions.h"

namespace fovea::ui {

/// The patches that scores or images leave in view, where that is not all of them.
struct PatchSelection {
  Tensor output;
  Dims glimpses;
  Tensor patches;
};

/// Gives each patch of the output its colour, its place and the image's edge.
class GlimpseCaptions : public Layer {
 public:
  GlimpseCaptions(Canvas& canvas, Session& session, const PatchSelection& selection)
      : canvas_(canvas), session_(session), selection_(selection) {}

  void paint(QPainter& painter) override;
  bool press(const QMouseEvent& event) override;

 private:
  /// Null unless the canvas shows the patches of this result.
  const StepResult* shown_glimpses() const;
  bool shows_selection() const {
    return selection_.patches && canvas_.picture().tensor == selection_.patches;
  }
  void paint_image_edge(QPainter& painter, const QRectF& patch, const Footprint& footprint,
                        const ImageGeometry& image) const;

  Canvas& canvas_;
  Session& session_;
  const PatchSelection& selection_;
};

}  // namespace fovea::ui
