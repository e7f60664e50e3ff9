#pragma once

#include <QWidget>
#include <functional>
#include <optional>
#include <vector>

#include "core/tensor/statistics.h"

namespace fovea::ui {

/// Values at evenly spaced positions.
struct Series {
  enum class Style { bars, line };

  QString name;
  Style style = Style::bars;
  double first = 0;
  double step = 1;
  std::vector<double> values;
  bool second_colour = false;
};

Series sampled_curve(const QString& name, const std::function<double(double)>& function, double lo,
                     double hi);

/// Each count is multiplied by `weight`.
Series histogram_bars(const QString& name, const Histogram& histogram, double weight = 1);

struct PlotData {
  QString x_label;
  std::vector<Series> series;  ///< Bars of several series stand side by side.
  bool whole_positions = false;
  std::optional<std::pair<double, double>> band;  ///< Positions to shade.
  std::optional<QPointF> marker;
  QString marker_text;
};

class Plot : public QWidget {
 public:
  /// Workspaces store the id, so it never changes.
  Plot(const QString& id, const QString& name);

  const PlotData& data() const { return data_; }
  void set_data(PlotData data);

  /// While held, new data does not rescale the axes, so that a dragged bar stays under the mouse.
  void hold_axes(bool held) { held_ = held; }

  QPointF to_screen(QPointF value) const { return to_screen(value, area()); }
  QPointF to_value(QPointF screen) const;
  void paint_scene(QPainter& painter) const;

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  int axis_room() const;
  std::vector<QPoint> legend_places() const;
  QRectF area() const;
  QPointF to_screen(QPointF value, const QRectF& box) const;
  void fit_axes();
  void paint_axes(QPainter& painter) const;
  void paint_series(QPainter& painter) const;
  void paint_legend(QPainter& painter) const;

  PlotData data_;
  double x_lo_ = 0;
  double x_hi_ = 1;
  double y_lo_ = 0;
  double y_hi_ = 1;
  bool held_ = false;
};

}  // namespace fovea::ui
