#pragma once

#include "ui/figure/page_parts.h"
#include "ui/figure/page_plan.h"

// Sets a figure's panels, labels and captions on a page.
namespace fovea::ui {

/// One view or plot.
struct Panel {
  QString name;
  QString detail;
  Drawing content;
  std::optional<Colouring> colour_bar;
  Legend legend;
  std::vector<QRectF> tile_rows;  ///< The first tile of each, if it has several tiles.
  std::vector<QRectF> tile_columns;
};

/// The panels of one step or image, which stay together.
struct Block {
  QString heading;
  std::vector<Panel> panels;
  bool is_stacked = false;
};

/// In the colours of the current theme. The frames of an animation pass the `size` of their first.
Drawing lay_out_figure(const std::vector<Block>& blocks, const QString& caption, const FigureOptions& options,
                       const PagePlan& plan, std::optional<QSize> size);

}  // namespace fovea::ui
