#pragma once

#include "ui/canvas/tensor_view.h"
#include "ui/figure/layout.h"

namespace fovea::ui {

/// One view on its way into a figure. It lends the view's canvas the figure's picture, for as long as it
/// lives.
class ViewPanel {
 public:
  /// With `map_alone`, an overlay leaves out the image under it. `width` is 0 where the page leaves it free.
  ViewPanel(TensorView& view, const FigureOptions& options, const PagePlan& plan, bool map_alone, int width,
            bool has_own_row);
  ViewPanel(const ViewPanel&) = delete;
  ViewPanel& operator=(const ViewPanel&) = delete;
  ~ViewPanel();

  /// The part of the plane that shows, and the units around it.
  QRectF cells() const;
  const QMarginsF& room() const { return room_; }

  /// What the canvas paints, once it has its size and camera.
  Panel record(const Colouring& colouring);

 private:
  void lay_out_tiles(int width, bool has_own_row);
  double room_under_tiles(double tile_width) const;
  QString caption_of_tile(Index place) const;
  bool has_own_captions() const { return plan_.blocks == 1 && !options_.page.tile_captions.empty(); }
  std::vector<QRectF> tiles() const;

  TensorView& view_;
  Canvas& canvas_;
  const FigureOptions& options_;
  const PagePlan& plan_;
  const Picture own_;
  bool map_alone_;
  bool has_rulers_;
  QMarginsF room_;
};

/// The label for the thing at `place` in a figure, which is `number` in the tensor. A list as long as what is
/// shown goes by the first, and any other by the second.
QString caption_for(const Lines& labels, Index place, Index shown, Index number);

}  // namespace fovea::ui
