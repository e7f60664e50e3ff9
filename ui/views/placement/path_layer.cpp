#include "ui/views/placement/path_layer.h"

#include <QPainter>

#include <cmath>
#include "ui/canvas/drawing.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {

namespace {

// Where a location that is not a number is put, out of any view.
constexpr QPointF kNowhere(-20000, -20000);

/// The strokes of a path, each for one of its points.
struct PathStyle {
  double radius;
  Index taken;  ///< The later points show faintly.
  QFont font;

  QColor faded(const QColor& colour, Index step) const {
    return step < taken ? colour : with_alpha(colour, 70);
  }

  Drawing::Trail::PointPainter line(const QColor& colour, double width) const {
    return [=, *this](QPainter& painter, const QPolygonF& points, Index step) {
      if (step == 0 || std::min(points[step - 1].x(), points[step].x()) < kNowhere.x() / 2) return;
      painter.setPen(QPen(faded(colour, step), width));
      painter.drawLine(points[step - 1], points[step]);
    };
  }

  // From a location to its number, where that has had to move. The numbers' places follow the locations'.
  Drawing::Trail::PointPainter leader() const {
    return [](QPainter& painter, const QPolygonF& points, Index step) {
      const QPointF number = points[points.size() / 2 + step];
      if (number == points[step]) return;
      painter.setPen(QPen(glimpse_colour(step), 1));
      painter.drawLine(points[step], number);
      painter.setPen(QPen(Qt::black, 0.6));
      painter.setBrush(glimpse_colour(step));
      painter.drawEllipse(points[step], 2, 2);
    };
  }

  Drawing::Trail::PointPainter node() const {
    return [*this](QPainter& painter, const QPolygonF& points, Index step) {
      painter.setPen(QPen(faded(QColor(0, 0, 0, 170), step), 1));
      painter.setBrush(faded(glimpse_colour(step), step));
      painter.drawEllipse(points[step], radius, radius);
      if (radius < 4.5) return;
      painter.setPen(faded(Qt::black, step));
      painter.setFont(font);
      painter.drawText(QRectF(points[step] - QPointF(20, 20), QSizeF(40, 40)), Qt::AlignCenter,
                       QString::number(step));
    };
  }
};

// Moves each number to the nearest place within the image where it covers no earlier one.
QPolygonF set_apart(const QPolygonF& points, double radius, const QRectF& image) {
  constexpr int kTries = 200;
  const QRectF inside = image - QMarginsF(radius, radius, radius, radius);
  QPolygonF apart;
  for (const QPointF point : points) {
    QPointF found = point;
    for (int i = 0; i < kTries && image.adjusted(-1, -1, 1, 1).contains(point); ++i) {
      const QPointF tried = point + QLineF::fromPolar(0.6 * radius * std::sqrt(i), 137.5 * i).p2();
      if (!inside.contains(tried) || std::ranges::any_of(apart, [&](QPointF other) {
            return QLineF(tried, other).length() < 2.05 * radius;
          }))
        continue;
      found = tried;
      break;
    }
    apart << found;
  }
  return apart;
}

}  // namespace

PathLayer::PathLayer(Canvas& canvas, Session& session) : canvas_(canvas), session_(session) {
  connect(&session.attention, &Attention::changed, &canvas, qOverload<>(&QWidget::update));
}

void PathLayer::paint_path(QPainter& painter, const ImageTile& tile) const {
  const GlimpseEditor& editor = session_.glimpses;
  const Range all = editor.placing().places_of(tile.image);
  const double side = canvas_.camera().rect_of(tile.cells).width();
  const Index taken = std::min(session_.attention.steps_taken(), all.size());
  PathStyle style{std::clamp(side / (all.size() > 100 ? 120 : 17), 2.0, kNodeRadius), taken, painter.font()};
  // What is still to come shows faintly, so that it can be dragged; a figure leaves it out.
  const bool is_figure = canvas_.is_drawing_figure();
  // In print the numbers stay legible, as long as the image has room for them.
  constexpr double kLegibleRadius = 6.5;
  const bool is_numbered =
      is_figure && all.size() <= 100 &&
      side * side > 12 * kLegibleRadius * kLegibleRadius * static_cast<double>(all.size());
  if (is_numbered) style.radius = std::max(style.radius, kLegibleRadius);
  style.font.setBold(true);
  style.font.setPixelSize(qRound(style.radius * (all.size() > 10 ? 1.25 : 1.5)));
  const Index stop = is_figure ? all.size() : std::min(all.size(), taken + kMostGlimpsesDrawn / 2);
  const Index first = std::max<Index>(0, stop - most_glimpses_drawn(canvas_));
  QPolygonF points(stop, kNowhere);
  for (Index step = first; step < stop; ++step) {
    const QPointF at = canvas_.camera().to_screen(tile.on_plane(editor.anchor(all.start + step)));
    if (!std::isnan(at.x() + at.y()) && editor.is_shown(all.start + step) &&
        editor.placing().image_of(all.start + step) == tile.image)
      points[step] = {std::clamp(at.x(), -9000.0, 14000.0), std::clamp(at.y(), -9000.0, 14000.0)};
  }

  if (is_figure) {
    const QPolygonF nodes =
        is_numbered ? set_apart(points, style.radius, canvas_.camera().rect_of(tile.cells)) : points;
    draw_trail(painter, {points, taken, style.line(QColor(0, 0, 0, 130), style.radius / 4 + 1.8)});
    draw_trail(painter, {points, taken, style.line(Qt::white, style.radius / 4)});
    draw_trail(painter, {points + nodes, taken, style.leader()});
    return draw_trail(painter, {nodes, taken, style.node()});
  }
  // Two tones, so that it shows on any picture.
  for (const auto& stroke : {style.line(QColor(0, 0, 0, 130), style.radius / 4 + 1.8),
                             style.line(Qt::white, style.radius / 4), style.node()}) {
    for (Index step = taken; step < stop; ++step) stroke(painter, points, step);
    for (Index step = first; step < taken; ++step) stroke(painter, points, step);
  }
}

void PathLayer::paint(QPainter& painter) {
  const InputMode mode = session_.attention.input_mode();
  if (mode == InputMode::windows || !session_.glimpses.active()) return;
  const std::vector<ImageTile> tiles = image_tiles(canvas_, session_.glimpses.placing().in);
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
