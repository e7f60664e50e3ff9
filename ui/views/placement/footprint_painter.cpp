#include "ui/views/placement/footprint_painter.h"

#include <QPainter>
#include <QPainterPath>

#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

void draw_outline(QPainter& painter, const Footprint& footprint, const QPolygonF& outline,
                  const QColor& colour, double width) {
  if (footprint.is_upright()) return draw_frame(painter, outline.boundingRect(), colour, width);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(colour, width, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
  painter.drawPolygon(outline);
  painter.setRenderHint(QPainter::Antialiasing, false);
}

void draw_handles(QPainter& painter, const QPolygonF& outline, Handles handles, const QColor& colour) {
  for (const QPointF corner : outline) {
    if (handles.resize) painter.fillRect(QRectF(corner - QPointF(3.5, 3.5), QSizeF(7, 7)), colour);
  }
  for (int edge = 0; handles.shear && edge < 4; ++edge) {
    const QPointF at = shearing_handle(outline, edge);
    QPainterPath diamond;
    diamond.addPolygon(
        QPolygonF{at + QPointF(5, 0), at + QPointF(0, 5), at - QPointF(5, 0), at - QPointF(0, 5)});
    painter.fillPath(diamond, colour);
  }
  if (!handles.rotate) return;
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(colour, 1.5));
  painter.drawLine((outline[0] + outline[1]) / 2, turning_handle(outline));
  painter.setBrush(colour);
  painter.drawEllipse(turning_handle(outline), 4, 4);
  painter.restore();
}

void draw_cross(QPainter& painter, QPointF point, const QColor& colour) {
  for (const QPen& pen : {QPen(QColor(0, 0, 0, 140), 4), QPen(colour, 2)}) {
    painter.setPen(pen);
    painter.drawLines(QList{QLineF(point - QPointF(5, 0), point + QPointF(5, 0)),
                            QLineF(point - QPointF(0, 5), point + QPointF(0, 5))});
  }
}

// A footprint that has left a fitted view leaves its number at the edge, with an arrow toward it.
void draw_number(QPainter& painter, const Canvas& canvas, const QPolygonF& outline, const QString& name,
                 const QColor& colour, std::vector<QRectF>& labels) {
  const QRectF rect = outline.boundingRect();
  const QRectF view = QRectF(canvas.rect()) - canvas.fit_room();
  const bool is_away = canvas.is_fitted() && !rect.adjusted(-1, -1, 1, 1).intersects(canvas.rect());
  const QString arrow = rect.top() > view.bottom()
                            ? "↓"
                            : (rect.bottom() < view.top() ? "↑" : (rect.left() > view.right() ? "→" : "←"));
  const QString label = name + (is_away ? arrow : "");
  const QFontMetricsF metrics(painter.font());
  QRectF tag(outline[0] - QPointF(2, metrics.height() + 3),
             QSizeF(metrics.horizontalAdvance(label) + 9, metrics.height() + 1));
  // A long label stays within the picture.
  if (const QRectF image = canvas.camera().rect_of(canvas.plane().all());
      tag.width() > 40 && rect.intersects(image))
    tag.moveTo(std::max(image.left() - 2, std::min(tag.left(), image.right() - tag.width())),
               std::max(tag.top(), image.top()));
  if (is_away)
    tag.moveTo(std::max(view.left(), std::min(tag.left(), view.right() - tag.width())),
               std::max(view.top(), std::min(tag.top(), view.bottom() - tag.height())));
  constexpr int kMostMoves = 4;
  const auto is_taken = [&](const QRectF& other) { return other.intersects(tag); };
  for (int moves = 0; moves < kMostMoves && !is_away && std::ranges::any_of(labels, is_taken); ++moves)
    tag.moveTop(std::ranges::find_if(labels, is_taken)->bottom() + 1);
  labels.push_back(tag);
  painter.fillRect(tag, colour);
  painter.setPen(Qt::black);
  painter.drawText(tag, Qt::AlignCenter, label);
}

}  // namespace

QPointF turning_handle(const QPolygonF& outline) {
  constexpr double kStalk = 18;
  QLineF stalk((outline[2] + outline[3]) / 2, (outline[0] + outline[1]) / 2);
  stalk.setLength(stalk.length() + kStalk);
  return stalk.p2();
}

QPointF shearing_handle(const QPolygonF& outline, int edge) {
  return (outline[edge] + outline[(edge + 1) % 4]) / 2;
}

void paint_glimpse(QPainter& painter, const Canvas& canvas, const GlimpseEditor& editor,
                   const ImageTile& tile, Index glimpse, GlimpseDetail detail, std::vector<QRectF>& labels) {
  const std::optional<Footprint> finest = editor.footprint(glimpse);
  if (!finest) return;
  const QColor colour = glimpse_colour(editor.colour_of(glimpse));
  if (detail == GlimpseDetail::thin)
    return draw_outline(painter, *finest, tile.outline(canvas.camera(), *finest), colour, 1);
  for (Index level = 1; level < editor.placing().levels; ++level) {
    const Footprint wider = editor.footprint(glimpse, level).value();
    draw_outline(painter, wider, tile.outline(canvas.camera(), wider), QColor(0, 0, 0, 70), 2.5);
    draw_outline(painter, wider, tile.outline(canvas.camera(), wider), colour, 1.5);
  }
  const QPolygonF outline = tile.outline(canvas.camera(), *finest);
  draw_outline(painter, *finest, outline, QColor(0, 0, 0, 90), 3);
  draw_outline(painter, *finest, outline, colour, 2);
  const bool is_selected = glimpse == editor.selected();
  if (is_selected && !canvas.is_drawing_figure() && !canvas.is_sheet())
    draw_handles(painter, outline, editor.placing().handles, colour);
  if (detail == GlimpseDetail::outlined) return;
  if (const QPointF point = canvas.camera().to_screen(tile.on_plane(editor.anchor(glimpse)));
      !editor.placing().handles.draw && QRectF(canvas.rect()).contains(point))
    draw_cross(painter, point, colour);
  if (detail != GlimpseDetail::named) return;
  const QString name = editor.name_of(glimpse);
  draw_number(painter, canvas, outline,
              name.isEmpty() ? QString::number(glimpse - editor.placing().places_of(tile.image).start) : name,
              colour, labels);
}

}  // namespace fovea::ui
