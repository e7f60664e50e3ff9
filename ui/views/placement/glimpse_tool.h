#pragma once

#include "ui/document/session.h"
#include "ui/tools/image_tiles.h"
#include "ui/views/placement/path_layer.h"

namespace fovea::ui {

/// Draws each glimpse's footprint on the input, and places, moves, resizes, turns and removes them.
class GlimpseTool : public Layer {
 public:
  GlimpseTool(Canvas& canvas, Session& session);

  void paint(QPainter& painter) override;
  QRectF reach() const override;
  Legend legend() const override;
  bool press(const QMouseEvent& event) override;
  bool move(const QMouseEvent& event) override;
  void release() override {
    grip_.reset();
    drawing_.reset();
  }
  bool key(const QKeyEvent& event) override;

 private:
  /// What the mouse is on: a footprint, or one of its handles.
  struct Grip {
    ImageTile tile;
    Index glimpse = 0;
    Footprint footprint;
    Place place;
    Point pressed_at;
    std::optional<int> corner;
    bool turns = false;
    std::optional<int> edge;
  };

  std::vector<ImageTile> tiles() const;
  Dims drawn_glimpses(const ImageTile& tile) const;
  std::optional<Grip> grip_at(QPointF point) const;
  /// Whether the point is on the footprint or on a handle, which it then notes in the grip.
  bool takes_hold(Grip& grip, QPointF point) const;
  Qt::CursorShape cursor_at(QPointF point) const;
  /// Whether a path's points stand in for all footprints but the present one.
  bool shows_path() const { return attention_.input_mode() != InputMode::windows; }
  void explain_middle(Index glimpse);
  void drag(QPointF point);
  void draw(QPointF point);
  bool nudge(const QKeyEvent& event, Index down, Index across);

  Canvas& canvas_;
  Document& document_;
  GlimpseEditor& editor_;
  Attention& attention_;
  Picker& picker_;
  std::optional<Grip> grip_;
  /// A footprint that is being dragged open. Its glimpse is -1 until the mouse has gone far enough.
  std::optional<Grip> drawing_;
  int gesture_ = -1;
};

}  // namespace fovea::ui
