#pragma once

#include <QFont>
#include <QPainter>
#include <QPainterPath>
#include <variant>

#include "ui/canvas/camera.h"

namespace fovea::ui {

/// A figure as a list of marks, which any thread can write in any format. A unit is 1/96 inch.
struct Drawing {
  struct Shape {
    QPainterPath path;
    QPen pen;
    QBrush brush;
  };
  struct Text {
    QPointF baseline;
    QString text;
    QFont font;  ///< Sized in pixels.
    QColor colour;
  };
  /// A tensor's cells, which become pixels only when the resolution is known.
  struct Cells {
    Picture picture;
    Camera camera;
  };
  // Moving copies a tensor's shape, which can only run out of memory.
  struct Mark {  // NOLINT(bugprone-exception-escape)
    std::variant<Shape, Text, Cells> what;
    QRectF clip;
  };

  QSize size;
  QColor background = Qt::transparent;
  std::vector<Mark> marks;

  /// What `paint` draws with a painter that has this font and no transform.
  static Drawing record(QSize size, const QFont& font, const std::function<void(QPainter&)>& paint);
  /// Adds the part of `other` that is right of `from_x`, with its corner at `at`.
  void add(const Drawing& other, QPointF at, double from_x = 0);
};

/// For a painter of `Drawing::record`; it keeps to the painter's clip.
void draw_cells(QPainter& painter, const Picture& picture, const Camera& camera);

}  // namespace fovea::ui
