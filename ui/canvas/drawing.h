#pragma once

#include <QFont>
#include <QPainter>
#include <QPainterPath>
#include <variant>

#include "ui/canvas/camera.h"

namespace fovea::ui {

/// A figure as a list of marks, which any thread can write in any format.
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
  /// Something drawn at each of the first `count` points. From frame to frame an animation draws only what is
  /// new.
  struct Trail {
    using PointPainter = std::function<void(QPainter&, const QPolygonF& points, Index which)>;
    QPolygonF points;
    Index count = 0;
    PointPainter paint;  ///< For any thread.

    /// Its shapes and text from the point `first` on, within a drawing of this size.
    Drawing marks_from(Index first, QSize size) const;
  };
  // Moving copies a tensor's shape, which can only run out of memory.
  struct Mark {  // NOLINT(bugprone-exception-escape)
    std::variant<Shape, Text, Cells, Trail> what;
    QRectF clip;
  };

  QSize size;
  QColor background = Qt::transparent;
  std::vector<Mark> marks;
  double unit = 1;              ///< In 96ths of an inch.
  bool has_paper_size = false;  ///< Whether its width was given as a length.

  /// What `paint` draws with a painter that has this font and no transform.
  static Drawing record(QSize size, const QFont& font, const std::function<void(QPainter&)>& paint);
  /// Adds the part of `other` that is right of `from_x`, with its corner at `at`.
  void add(const Drawing& other, QPointF at, double from_x = 0);
};

/// For a painter of `Drawing::record`; it keeps to the painter's clip.
void draw_cells(QPainter& painter, const Picture& picture, const Camera& camera);
void draw_trail(QPainter& painter, const Drawing::Trail& trail);

}  // namespace fovea::ui
