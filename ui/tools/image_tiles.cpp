#include "ui/tools/image_tiles.h"

#include <QPaintEngine>
#include <QPainter>

namespace fovea::ui {

QPolygonF ImageTile::outline(const Camera& camera, const Footprint& footprint) const {
  // Moving the corners of a turned footprint would turn its edges too.
  const double reach = footprint.is_upright() ? 14000 : 1e6;
  QPolygonF corners;
  for (const Point corner : footprint.corners) {
    const QPointF at = camera.to_screen(on_plane(corner));
    corners << QPointF(std::clamp(at.x(), -reach, reach), std::clamp(at.y(), -reach, reach));
  }
  return corners;
}

void draw_frame(QPainter& painter, const QRectF& rect, const QColor& colour, double width) {
  // Qt strokes a thin line pixel by pixel, which a crowd of boxes would notice.
  if (width == 1 && painter.paintEngine()->type() == QPaintEngine::Raster &&
      !painter.testRenderHint(QPainter::Antialiasing)) {
    const QRectF outer = (rect + QMarginsF(1, 1, 1, 1)) & QRectF(-1e5, -1e5, 2e5, 2e5);
    for (const double top : {outer.top(), outer.bottom() - 1})
      painter.fillRect(QRectF(outer.left(), top, outer.width(), 1), colour);
    for (const double left : {outer.left(), outer.right() - 1})
      painter.fillRect(QRectF(left, outer.top(), 1, outer.height()), colour);
    return;
  }
  painter.setPen(QPen(colour, width, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
  painter.drawRect(rect.adjusted(-width / 2, -width / 2, width / 2, width / 2));
}

void clip_to_tile(QPainter& painter, const Canvas& canvas, const ImageTile& tile) {
  if (canvas.plane().has_several_tiles()) painter.setClipRect(canvas.camera().rect_of(tile.cells));
}

Index most_glimpses_drawn(const Canvas& canvas) {
  return canvas.is_drawing_figure() ? kMaxIndex / 2 : kMostGlimpsesDrawn;
}

Arrangement images_arrangement(const Spec& spec, const ImageGeometry& images) {
  const bool has_channels =
      spec.shape.rank() == 4 || (spec.shape.rank() == 3 && images.images == 1 &&
                                 spec.shape[images.channels_first ? 0 : 2] == images.channels &&
                                 spec.shape[1] == (images.channels_first ? images.height : images.width));
  return image_arrangement(spec, !has_channels ? "hw" : (images.channels_first ? "chw" : "hwc"));
}

std::vector<ImageTile> image_tiles(const Canvas& canvas, const ImageGeometry& geometry) {
  constexpr Index kMostTiles = 512;
  const Plane& plane = canvas.plane();
  const auto runs_along = [](const PlaneSide& side, Index extent, Index stride) {
    return side.extent == extent && (extent == 1 || side.stride == stride);
  };
  if (plane.empty() || element_count(plane.dims()) != geometry.images * geometry.image_size() ||
      !runs_along(plane.down(), geometry.height, geometry.y_stride()) ||
      !runs_along(plane.across(), geometry.width, geometry.x_stride())) {
    return {};
  }
  // A lone image counts even when it is out of view, since its windows may not be.
  const CellBlock visible = plane.has_several_tiles() ? canvas.visible_cells() : plane.all();
  const Range rows = plane.down().tiles_in(visible.rows);
  const Range columns = plane.across().tiles_in(visible.columns);
  std::vector<ImageTile> tiles;
  if (rows.size() * columns.size() > kMostTiles && !canvas.is_drawing_figure()) return tiles;
  for (Index i = rows.start; i < rows.stop; ++i) {
    for (Index j = columns.start; j < columns.stop; ++j) {
      const CellBlock cells{plane.down().tile(i), plane.across().tile(j)};
      const std::optional<Index> flat = plane.flat_at(cells.rows.start, cells.columns.start);
      if (flat) tiles.push_back({geometry.pixel(*flat).image, geometry.pixel(*flat).channel, cells});
    }
  }
  return tiles;
}

}  // namespace fovea::ui
