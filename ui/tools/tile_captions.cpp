#include "ui/tools/tile_captions.h"

#include <QPainter>

#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

void paint_tile_caption(QPainter& painter, const Canvas& canvas, const TileCaption& caption, qsizetype form) {
  const auto& [rect, texts] = caption;
  const PlaneSide& down = canvas.plane().down();
  const QFontMetricsF metrics(painter.font());
  const double spare =
      down.tiles > 1 ? static_cast<double>(down.gap) * canvas.camera().scale - metrics.height() : 8;
  if (spare < (canvas.is_sheet() || canvas.is_drawing_figure() ? -2 : 6)) {
    // With no room below, the shortest text goes into the corner.
    const QRectF tag(rect.topLeft(), QSizeF(metrics.horizontalAdvance(texts.last()) + 6, metrics.height()));
    if (tag.width() > 0.62 * rect.width() || tag.height() > 0.5 * rect.height()) return;
    painter.fillRect(tag, QColor(0, 0, 0, 150));
    painter.setPen(Qt::white);
    return painter.drawText(tag, Qt::AlignCenter, texts.last());
  }
  if (metrics.horizontalAdvance(texts[form]) > rect.width() + 4) return;
  painter.setPen(theme().muted);
  painter.drawText(rect.bottomLeft() + QPointF(0, metrics.ascent() + std::clamp(spare - 2, 0.0, 4.0)),
                   texts[form]);
}

}  // namespace

void paint_tile_captions(QPainter& painter, const Canvas& canvas, const std::vector<TileCaption>& captions) {
  if (!canvas.shows_labels()) return;
  // All take the same form, so that they read alike.
  const QFontMetricsF metrics(painter.font());
  qsizetype form = 0;
  for (const auto& [rect, texts] : captions) {
    while (form + 1 < texts.size() && metrics.horizontalAdvance(texts[form]) > rect.width()) ++form;
  }
  for (const TileCaption& caption : captions) paint_tile_caption(painter, canvas, caption, form);
}

void TileIndices::paint(QPainter& painter) {
  const Plane& plane = canvas_.plane();
  if (!is_shown_ || plane.down().gap == 0 ||
      static_cast<double>(plane.across().extent) * canvas_.camera().scale < 24)
    return;
  std::vector<TileCaption> captions;
  for (const CellBlock& tile : plane.blocks_of(Box::of_all(plane.dims()), canvas_.visible_cells())) {
    const Dims index = unflatten(plane.dims(), plane.flat_at(tile.rows.start, tile.columns.start).value());
    QStringList positions;
    for (std::size_t axis = 0; axis < index.size(); ++axis) {
      if (plane.arrangement().roles[axis] == AxisRole::grid) positions << QString::number(index[axis]);
    }
    captions.push_back(
        {canvas_.camera().rect_of(tile),
         {(axis_names_.value(plane.arrangement().axis_with(AxisRole::grid)) + " " + positions.join(", "))
              .trimmed(),
          positions.join(", ")}});
  }
  paint_tile_captions(painter, canvas_, captions);
}

}  // namespace fovea::ui
