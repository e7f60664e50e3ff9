#include "ui/tools/path_layer.h"

#include <QPainter>

#include "ui/widgets/theme.h"

namespace fovea::ui {

QPointF point_of(const GlimpseGeometry& geometry, Offset offset) {
  return {offset_scale(geometry.coordinates, geometry.in.width).point(offset.x),
          offset_scale(geometry.coordinates, geometry.in.height).point(offset.y)};
}

PathLayer::PathLayer(Canvas& canvas, Session& session) : canvas_(canvas), session_(session) {
  connect(&session.attention, &Attention::changed, &canvas, qOverload<>(&QWidget::update));
}

void PathLayer::paint_path(QPainter& painter, const ImageTile& tile) const {
  const GlimpseEditor& editor = session_.glimpses;
  const Range all = editor.geometry().glimpses_of(tile.image);
  const double side = canvas_.camera().rect_of(tile.cells).width();
  const Index taken = std::min(session_.attention.steps_taken(), all.size());
  // What is still to come shows faintly, so that it can be dragged; a figure leaves it out.
  const Index stop =
      canvas_.is_drawing_figure() ? taken : std::min(all.size(), taken + kMostGlimpsesDrawn / 2);
  const Index first = std::max<Index>(0, stop - most_glimpses_drawn(canvas_));
  const double radius = std::clamp(side / (all.size() > 100 ? 120 : 17), 2.0, kNodeRadius);

  std::vector<std::pair<Index, QPointF>> nodes;
  for (Index step = first; step < stop; ++step) {
    const QPointF at = canvas_.camera().to_screen(
        tile.corner() + point_of(editor.geometry(), editor.offset(all.start + step)));
    if (!std::isnan(at.x() + at.y()))
      nodes.emplace_back(step,
                         QPointF(std::clamp(at.x(), -9000.0, 14000.0), std::clamp(at.y(), -9000.0, 14000.0)));
  }
  const auto faded = [&](const QColor& colour, Index step) {
    return step < taken ? colour : with_alpha(colour, 70);
  };
  // Two tones, so that it shows on any picture.
  for (const QPen& pen : {QPen(QColor(0, 0, 0, 130), radius / 4 + 1.8), QPen(Qt::white, radius / 4)}) {
    for (std::size_t i = 1; i < nodes.size(); ++i) {
      painter.setPen(QPen(faded(pen.color(), nodes[i].first), pen.widthF()));
      if (nodes[i].first == nodes[i - 1].first + 1) painter.drawLine(nodes[i - 1].second, nodes[i].second);
    }
  }
  QFont font = painter.font();
  font.setBold(true);
  font.setPixelSize(qRound(radius * 1.35));
  painter.setFont(font);
  std::stable_partition(nodes.begin(), nodes.end(), [&](const auto& node) { return node.first >= taken; });
  for (const auto& [step, at] : nodes) {
    painter.setPen(QPen(faded(QColor(0, 0, 0, 170), step), 1));
    painter.setBrush(faded(glimpse_colour(step), step));
    painter.drawEllipse(at, radius, radius);
    painter.setPen(faded(Qt::black, step));
    if (radius >= 4.5)
      painter.drawText(QRectF(at - QPointF(20, 20), QSizeF(40, 40)), Qt::AlignCenter, QString::number(step));
  }
}

void PathLayer::paint(QPainter& painter) {
  const InputMode mode = session_.attention.input_mode();
  if (mode == InputMode::windows || !session_.glimpses.active()) return;
  const std::vector<ImageTile> tiles = image_tiles(canvas_, session_.glimpses.geometry().in);
  const bool has_time = std::ssize(tiles) * std::min(session_.glimpses.listed().size(), kMostGlimpsesDrawn) <=
                        2 * kMostGlimpsesDrawn;
  painter.setRenderHint(QPainter::Antialiasing);
  for (const ImageTile& tile : tiles) {
    const bool current = tile.image == session_.glimpses.image();
    if (mode == InputMode::batch && current && !canvas_.is_drawing_figure()) {
      painter.setClipping(false);
      painter.setPen(QPen(theme().accent, 2));
      painter.setBrush(Qt::NoBrush);
      painter.drawRect(canvas_.camera().rect_of(tile.cells).adjusted(-2, -2, 2, 2));
    }
    clip_to_tile(painter, canvas_, tile);
    if (has_time || current || canvas_.is_drawing_figure()) paint_path(painter, tile);
  }
}

}  // namespace fovea::ui
