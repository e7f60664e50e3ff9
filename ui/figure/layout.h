#pragma once

#include "ui/canvas/drawing.h"
#include "ui/document/view_state.h"

// Sets a figure's panels, labels and captions on a page.
namespace fovea::ui {

/// One view or plot.
struct Panel {
  QString name;
  QString detail;
  Drawing content;
  std::optional<Colouring> colour_bar;
};

/// The panels of one step, which stay side by side.
struct Block {
  QString heading;
  std::vector<Panel> panels;
};

QFont figure_font();

/// In the colours of the current theme. The frames of an animation pass the `size` of their first.
Drawing lay_out_figure(const std::vector<Block>& blocks, const QString& caption, const FigureOptions& options,
                       std::optional<QSize> size);

}  // namespace fovea::ui
