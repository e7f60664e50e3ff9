#pragma once

#include "ui/document/session.h"
#include "ui/views/placement/image_tiles.h"
#include "ui/views/placement/path_layer.h"

namespace fovea::ui {

/// Draws each glimpse's window on the input, and places, moves, resizes and removes them.
class GlimpseTool : public Layer {
 public:
  GlimpseTool(Canvas& canvas, Session& session);

  void paint(QPainter& painter) override;
  QRectF reach() const override;
  bool press(const QMouseEvent& event) override;
  bool move(const QMouseEvent& event) override;
  void release() override { grip_.reset(); }
  bool key(const QKeyEvent& event) override;

 private:
  /// What the mouse is on: a window, or one of its corners.
  struct Grip {
    ImageTile tile;
    Index glimpse = 0;
    Window window;
    Offset offset;
    QPointF pressed_at;  ///< On the plane.
    std::optional<Qt::Corner> corner;
  };

  std::vector<ImageTile> tiles() const;
  Range drawn_glimpses(const ImageTile& tile) const;
  std::optional<Grip> grip_at(QPointF point) const;
  void paint_glimpse(QPainter& painter, const ImageTile& tile, Index glimpse) const;
  /// The offset whose own point is here, with no more digits than the zoom can tell apart.
  Offset offset_for_point(QPointF in_image) const;
  QPointF point_of(Offset offset) const { return ui::point_of(editor_.geometry(), offset); }
  /// Whether a path's points stand in for all windows but the present one.
  bool shows_path() const { return attention_.input_mode() != InputMode::windows; }
  void explain_middle(Index glimpse);
  void drag(QPointF point);
  bool nudge(const QKeyEvent& event, Index down, Index across);

  Canvas& canvas_;
  Document& document_;
  GlimpseEditor& editor_;
  Attention& attention_;
  Picker& picker_;
  std::optional<Grip> grip_;
  int gesture_ = -1;
};

}  // namespace fovea::ui
