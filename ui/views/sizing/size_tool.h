#pragma once

#include "ui/document/session.h"
#include "ui/tools/image_tiles.h"

namespace fovea::ui {

/// Sets the selected step's size, if it offers that. Gives the reason if the step does not take it.
std::optional<Error> set_output_size(Document& document, std::array<Index, 2> size, int gesture);

/// The handle on the bottom right corner of a step's output.
class SizeTool : public Layer {
 public:
  SizeTool(Canvas& canvas, Session& session) : canvas_(canvas), session_(session) {}

  void set_keeps_aspect(bool keeps) { keeps_aspect_ = keeps; }
  void paint(QPainter& painter) override;
  bool press(const QMouseEvent& event) override;
  bool move(const QMouseEvent& event) override;
  void release() override;
  bool hides_picture() const override;
  bool is_exported() const override { return false; }

 private:
  struct Drag {
    ImageGeometry source;
    QRectF start;  ///< The image on the screen.
    QSizeF size;   ///< And in its own pixels.
    QPointF pressed_at;
    QImage preview;
    QRectF previewed;  ///< The part of the image that was in view, as shares.
    bool was_fitted = false;
    int gesture = 0;
    std::array<Index, 2> wanted{};

    QRectF wanted_image() const;
  };

  /// Where the output is on the screen, if it is the only image in view.
  std::optional<QRectF> shown_image() const;
  bool is_on_handle(QPointF point) const;
  void paint_drag(QPainter& painter, const Drag& drag) const;

  Canvas& canvas_;
  Session& session_;
  bool keeps_aspect_ = true;
  bool has_cursor_ = false;
  std::optional<Drag> drag_;
};

}  // namespace fovea::ui
