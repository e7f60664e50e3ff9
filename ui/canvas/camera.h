#pragma once

#include <QMarginsF>
#include <QRectF>

#include <cmath>
#include "core/render/frame.h"

namespace fovea::ui {

/// Where a plane lies in a widget.
struct Camera {
  double scale = 1;  ///< Widget pixels a cell.
  QPointF origin;    ///< The plane's corner in the widget.

  QPointF to_screen(QPointF cell) const { return origin + cell * scale; }
  QPointF to_plane(QPointF screen) const { return (screen - origin) / scale; }

  /// Edges far outside the widget are drawn in, since QPainter is unreliable past 32,767 pixels.
  QRectF rect_of(const CellBlock& block) const {
    const auto corner = [this](Index x, Index y) {
      const QPointF at = to_screen({static_cast<double>(x), static_cast<double>(y)});
      return QPointF(std::clamp(at.x(), -2000.0, 14000.0), std::clamp(at.y(), -2000.0, 14000.0));
    };
    return {corner(block.columns.start, block.rows.start), corner(block.columns.stop, block.rows.stop)};
  }

  Viewport viewport(const QRectF& area, double pixel_ratio) const {
    const QPointF corner = to_plane(area.topLeft());
    return {scale * pixel_ratio, corner.x(), corner.y(), qRound(area.width() * pixel_ratio),
            qRound(area.height() * pixel_ratio)};
  }

  /// Where the pixels of a viewport belong now.
  QRectF rect_of(const Viewport& viewport) const {
    return {to_screen({viewport.left, viewport.top}),
            QSizeF(viewport.width, viewport.height) * (scale / viewport.scale)};
  }

  /// Shows `cells` as large as fits in `area`, up to `largest_scale`.
  static Camera fitting(const QRectF& cells, const QRectF& area, double largest_scale) {
    const double scale = std::min({std::max(area.width(), 8.0) / cells.width(),
                                   std::max(area.height(), 8.0) / cells.height(), largest_scale});
    const QPointF origin = area.center() - cells.center() * scale;
    return {scale, {std::round(origin.x()), std::round(origin.y())}};
  }
};

}  // namespace fovea::ui
