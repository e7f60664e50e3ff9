#pragma once

#include "core/placement/mesh.h"
#include "ui/document/session.h"
#include "ui/tools/image_tiles.h"

namespace fovea::ui {

/// Draws the samples of a call on its input, as finely as the zoom allows.
class MeshLayer : public Layer {
 public:
  /// The room around an image for a grid's samples in the padding, as a share of it.
  static constexpr double kGridOverhang = 0.07;

  /// How far a sample moves, in pixels.
  using Arrows = std::function<Point(Index patch, Index row, Index column)>;

  MeshLayer(Canvas& canvas, Session& session) : canvas_(canvas), session_(session) {}

  /// The call has no op while there is nothing to draw.
  void show(const Call& call, Arrows arrows, bool arrows_are_to_scale);
  void paint(QPainter& painter) override;
  QRectF reach() const override;

 private:
  /// Those of the tile's image; only the selected one, if one is or there are many.
  Dims drawn_patches(const MeshOffer::Layout& layout, const ImageTile& tile) const;
  QRectF view_of(const ImageTile& tile) const;
  QPointF on_screen(const ImageTile& tile, Point point) const;
  void paint_bins(QPainter& painter, const ImageTile& tile, const Footprint& binned,
                  const ImageGeometry& patches) const;
  void paint_samples(QPainter& painter, const ImageTile& tile, const Mesh& mesh) const;
  void paint_arrows(QPainter& painter, const ImageTile& tile, const Dims& patches) const;

  Canvas& canvas_;
  Session& session_;
  Call call_;
  Arrows arrows_;
  bool arrows_are_to_scale_ = false;
};

}  // namespace fovea::ui
