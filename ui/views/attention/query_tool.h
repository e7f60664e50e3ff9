#pragma once

#include "core/tensor/image_geometry.h"
#include "ui/canvas/canvas.h"

namespace fovea::ui {

/// Marks the patch that is the query, and tells which patch the mouse is on.
class QueryTool : public Layer {
 public:
  struct Patches {
    ImageGeometry images;
    Index rows = 0;  ///< 0 while no patch can be the query.
    Index columns = 0;
    Index marked = -1;
  };

  /// `pointed` gets -1 once the mouse has left them.
  QueryTool(Canvas& canvas, std::function<void(Index)> pointed, std::function<void(Index)> clicked)
      : canvas_(canvas), pointed_(std::move(pointed)), clicked_(std::move(clicked)) {}

  void show(const Patches& patches);
  void paint(QPainter& painter) override;
  bool press(const QMouseEvent& event) override;
  bool move(const QMouseEvent& event) override;
  void leave() override { pointed_(-1); }
  bool key(const QKeyEvent& event) override;

 private:
  Index patch_at(QPointF point) const;

  Canvas& canvas_;
  std::function<void(Index)> pointed_;
  std::function<void(Index)> clicked_;
  Patches patches_;
};

}  // namespace fovea::ui
