#pragma once

#include "ui/document/session.h"
#include "ui/tools/image_tiles.h"

namespace fovea::ui {

/// Shows, around the input, the fill that the op really gave each window over the edge.
class FillLayer : public Layer {
 public:
  FillLayer(Canvas& canvas, Session& session);
  void paint(QPainter& painter) override;

 private:
  struct Patch {
    Picture picture;
    Camera camera;
    Viewport viewport;
    QRectF cells;  ///< Where it lies on the input's plane.
    QImage image;
  };

  std::vector<Patch> patches_in_view() const;
  void refresh();
  void paint_figure(QPainter& painter) const;
  std::optional<Patch> patch_of(const StepResult& result, const Placing& placing, const ImageTile& tile,
                                Index glimpse, Index level) const;

  Canvas& canvas_;
  Session& session_;
  std::vector<Patch> patches_;
  Job job_;
};

}  // namespace fovea::ui
