#pragma once

#include "ui/document/session.h"
#include "ui/tools/image_tiles.h"

namespace fovea::ui {

/// Joins each image's locations into a numbered path, as far as the timeline has come.
class PathLayer : public Layer {
 public:
  /// How far from its middle a location can be gripped, in pixels.
  static constexpr double kNodeRadius = 9;

  PathLayer(Canvas& canvas, Session& session);
  void paint(QPainter& painter) override;

 private:
  void paint_path(QPainter& painter, const ImageTile& tile) const;

  Canvas& canvas_;
  Session& session_;
};

}  // namespace fovea::ui
