#include "ui/widgets/plot.h"

#include <QPaintEngine>
#include <QPainter>
#include <QPainterPath>

#include <cmath>
#include "core/render/colours.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/ticks.h"

namespace fovea::ui {
namespace {

QColor series_colour(const Series& series) { return series.second_colour ? theme().second : theme().accent; }

}  // namespace

Series sampled_curve(const QString& name, const std::function<double(double)>& function, double lo,
                     double hi) {
  constexpr int kSteps = 200;
  Series curve{name, Series::Style::line, lo, (hi - lo) / kSteps, {}, true};
  for (int i = 0; i <= kSteps; ++i) curve.values.push_back(function(lo + i * curve.step));
  return curve;
}

Series histogram_bars(const QString& name, const Histogram& histogram, double weight) {
  const auto bins = static_cast<double>(histogram.counts.size());
  const double width = histogram.hi > histogram.lo ? histogram.hi / bins - histogram.lo / bins : 1 / bins;
  Series bars{name, Series::Style::bars,
              histogram.hi > histogram.lo ? histogram.lo + width / 2 : histogram.lo - 0.5, width};
  for (const Index count : histogram.counts) bars.values.push_back(static_cast<double>(count) * weight);
  return bars;
}

Plot::Plot(const QString& id, const QString& name) {
  setObjectName(id);
  describe(this, name);
  setMinimumSize(150, 80);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void Plot::set_data(PlotData data) {
  data_ = std::move(data);
  if (!held_) fit_axes();
  update();
}

void Plot::fit_axes() {
  // Keeps differences and margins finite.
  constexpr double kFarthest = 1e306;
  x_lo_ = kFarthest;
  x_hi_ = -kFarthest;
  y_lo_ = y_hi_ = 0;
  for (const Series& series : data_.series) {
    const double margin = series.style == Series::Style::bars ? 0.5 : 0;
    x_lo_ = std::min(x_lo_, series.first - margin * series.step);
    x_hi_ = std::max(x_hi_,
                     series.first + (static_cast<double>(series.values.size()) - 1 + margin) * series.step);
    for (const double value : series.values) {
      if (!std::isfinite(value)) continue;
      y_lo_ = std::min(y_lo_, std::max(value, -kFarthest));
      y_hi_ = std::max(y_hi_, std::min(value, kFarthest));
    }
  }
  if (!(x_lo_ < x_hi_)) std::tie(x_lo_, x_hi_) = std::pair(0.0, 1.0);
  const double room = y_hi_ > y_lo_ ? (y_hi_ - y_lo_) * 0.08 : 1;
  y_hi_ += room;
  y_lo_ -= y_lo_ < 0 ? room : 0;
}

int Plot::axis_room() const { return fontMetrics().horizontalAdvance("-0.0000") + 6; }

// One more than there are series: the last is where the legend ends.
std::vector<QPoint> Plot::legend_places() const {
  std::vector<QPoint> places = {{axis_room(), 2}};
  for (const Series& series : data_.series) {
    const int length = 13 + fontMetrics().horizontalAdvance(series.name);
    QPoint& place = places.back();
    if (place.x() + length > width() && places.size() > 1)
      place = {axis_room(), place.y() + fontMetrics().height()};
    place.setX(std::max(0, std::min(place.x(), width() - length)));
    places.push_back(place + QPoint(length + 14, 0));
  }
  return places;
}

QRectF Plot::area() const {
  const int line = fontMetrics().height();
  return QRectF(rect()).adjusted(axis_room(), legend_places().back().y() + line + 6, -12, -line - 5);
}

QPointF Plot::to_screen(QPointF value, const QRectF& box) const {
  const auto share = [](double v, double lo, double hi) {
    return std::clamp((v / 2 - lo / 2) / (hi / 2 - lo / 2), -1.0, 2.0);
  };
  return {box.left() + share(value.x(), x_lo_, x_hi_) * box.width(),
          box.bottom() - share(value.y(), y_lo_, y_hi_) * box.height()};
}

QPointF Plot::to_value(QPointF screen) const {
  const QRectF box = area();
  return {std::lerp(x_lo_, x_hi_, (screen.x() - box.left()) / box.width()),
          std::lerp(y_lo_, y_hi_, (box.bottom() - screen.y()) / box.height())};
}

void Plot::paint_axes(QPainter& painter) const {
  constexpr int kLongestLabel = 6;
  const QRectF box = area();
  for (const Tick& tick : ticks_between(y_lo_, y_hi_, (y_hi_ - y_lo_) * 22 / box.height())) {
    const double y = std::round(to_screen({0, tick.value}, box).y());
    painter.fillRect(QRectF(box.left(), y, box.width(), 1),
                     with_alpha(theme().border, tick.value == 0 ? 255 : 110));
    painter.setPen(theme().muted);
    painter.drawText(QRectF(0, y - 10, box.left() - 5, 20), Qt::AlignRight | Qt::AlignVCenter,
                     tick.label.size() <= kLongestLabel ? tick.label : QString::number(tick.value, 'g', 4));
  }
  const double widest =
      std::max(std::abs(x_lo_), std::abs(x_hi_)) > 1e4 * std::min(1.0, x_hi_ - x_lo_) ? 90 : 44;
  const auto ticks_apart = [&](double pixels) {
    return ticks_between(x_lo_, x_hi_,
                         std::max((x_hi_ - x_lo_) * pixels / box.width(), data_.whole_positions ? 1.0 : 0));
  };
  // One tick alone would give no scale.
  for (const Tick& tick : ticks_apart(ticks_apart(widest).size() > 1 ? widest : widest / 2)) {
    painter.drawText(QRectF(to_screen({tick.value, 0}, box).x() - 60, box.bottom() + 3, 120, 20),
                     Qt::AlignHCenter, tick.label);
  }
}

void Plot::paint_series(QPainter& painter) const {
  const QRectF box = area();
  const auto bar_series =
      static_cast<double>(std::ranges::count(data_.series, Series::Style::bars, &Series::style));
  double slot = 0;
  for (const Series& series : data_.series) {
    QPolygonF line;
    // One shape, since bars that touch would each leave a seam in a vector figure.
    QPainterPath bars;
    bars.setFillRule(Qt::WindingFill);
    const double filled = data_.whole_positions ? 0.8 : 1;
    for (std::size_t i = 0; i < series.values.size(); ++i) {
      const double x = series.first + static_cast<double>(i) * series.step;
      const double value = series.values[i];
      if (series.style == Series::Style::line) {
        if (std::isfinite(value)) line << to_screen({x, value}, box);
        continue;
      }
      const auto edge = [&](double share) {
        return series.first +
               series.step * (static_cast<double>(i) + filled * ((slot + share) / bar_series - 0.5));
      };
      QRectF bar =
          QRectF(to_screen({edge(0), 0}, box), to_screen({edge(1), std::isnan(value) ? y_hi_ : value}, box))
              .normalized();
      if (!data_.whole_positions)
        bar = QRectF(QPointF(std::round(bar.left()), bar.top()),
                     QPointF(std::max(std::round(bar.right()), std::round(bar.left()) + 1), bar.bottom()));
      Argb special = 0;
      colour_cells({}, &value, 1, 1, &special);
      std::isfinite(value) ? bars.addRect(bar) : painter.fillRect(bar, QColor(special));
    }
    painter.fillPath(bars, series_colour(series));
    slot += series.style == Series::Style::bars ? 1 : 0;
    painter.setPen(QPen(series_colour(series), 2));
    if (painter.paintEngine()->type() != QPaintEngine::Raster) {
      painter.drawPolyline(line);
      continue;
    }
    // On the screen, segments take a tenth of the time that one stroked outline does.
    for (qsizetype i = 1; i < line.size(); ++i) painter.drawLine(line[i - 1], line[i]);
  }
}

void Plot::paint_legend(QPainter& painter) const {
  const QFontMetrics metrics = fontMetrics();
  const std::vector<QPoint> places = legend_places();
  for (std::size_t i = 0; i < data_.series.size(); ++i) {
    const Series& series = data_.series[i];
    const double height = series.style == Series::Style::bars ? 8 : 2;
    painter.fillRect(QRectF(places[i] + QPointF(0, (metrics.height() - height) / 2), QSizeF(8, height)),
                     series_colour(series));
    painter.setPen(theme().text);
    painter.drawText(places[i] + QPointF(13, metrics.ascent()), series.name);
  }
  const double x = places.back().x();
  const QString note = data_.marker_text.isEmpty() ? data_.x_label : data_.marker_text;
  painter.setPen(theme().muted);
  const QRectF rest(x - 8, places.back().y(), area().right() - x + 8, metrics.height());
  painter.drawText(rest, Qt::AlignRight,
                   metrics.elidedText(note, Qt::ElideRight, static_cast<int>(rest.width())));
}

void Plot::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  paint_scene(painter);
}

void Plot::paint_scene(QPainter& painter) const {
  if (data_.series.empty()) return;
  const QRectF box = area();
  paint_legend(painter);
  paint_axes(painter);
  painter.setClipRect(box.adjusted(-5, -5, 5, 2));
  painter.setRenderHint(QPainter::Antialiasing);
  if (data_.band) {
    painter.fillRect(
        QRectF(to_screen({data_.band->first, y_hi_}, box), to_screen({data_.band->second, y_lo_}, box)) & box,
        with_alpha(theme().accent, 36));
  }
  paint_series(painter);
  if (data_.marker && std::isfinite(data_.marker->x()) && std::isfinite(data_.marker->y())) {
    painter.setPen(QPen(theme().panel, 1.5));
    painter.setBrush(theme().text);
    painter.drawEllipse(to_screen(*data_.marker, box), 4.5, 4.5);
  }
}

}  // namespace fovea::ui
