#pragma once

#include <vector>

#include "core/placement/footprint.h"
#include "core/tensor/layout.h"
#include "ui/canvas/canvas.h"

namespace fovea::ui {

/// Of one image, on screen.
inline constexpr Index kMostGlimpsesDrawn = 2000;

/// One image of a batch, or one channel of it, as it lies on a plane.
struct ImageTile {
  Index image = 0;
  Index channel = 0;
  CellBlock cells;

  /// Image coordinates as the plane's.
  CellBlock place(const Window& window) const {
    return {{cells.rows.start + window.rows.start, cells.rows.start + window.rows.stop},
            {cells.columns.start + window.columns.start, cells.columns.start + window.columns.stop}};
  }
  QPointF corner() const {
    return {static_cast<double>(cells.columns.start), static_cast<double>(cells.rows.start)};
  }
  QPointF on_plane(Point point) const { return corner() + QPointF(point.x, point.y); }
  Point in_image(QPointF on_plane) const {
    return {on_plane.x() - corner().x(), on_plane.y() - corner().y()};
  }
  /// A footprint's corners on the screen, no farther out than can be painted.
  QPolygonF outline(const Camera& camera, const Footprint& footprint) const;
};

/// The pen runs just outside the rectangle, so that none of its cells is hidden.
void draw_frame(QPainter& painter, const QRectF& rect, const QColor& colour, double width);

/// Where other tiles lie around it, keeps the painter from drawing on them.
void clip_to_tile(QPainter& painter, const Canvas& canvas, const ImageTile& tile);

/// How many of an image's glimpses to draw. A figure has them all.
Index most_glimpses_drawn(const Canvas& canvas);

/// The axes of a tensor that an op reads as these images.
Arrangement images_arrangement(const Spec& spec, const ImageGeometry& images);

/// The images in view. None unless the canvas shows a tensor of this geometry the right way up.
std::vector<ImageTile> image_tiles(const Canvas& canvas, const ImageGeometry& geometry);

}  // namespace fovea::ui
