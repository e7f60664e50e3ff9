#pragma once

#include "core/render/colours.h"
#include "ui/canvas/canvas.h"
#include "ui/canvas/drawing.h"

// The small drawings that a page is set from, in the colours of the current theme.
namespace fovea::ui {

QFont figure_font();
QFont bold_figure_font(int pixels = 12);

/// Wrapped to the width, and as tall as that takes.
Drawing paragraph(const QString& text, int width, const QFont& font, const QColor& colour,
                  Qt::Alignment alignment = Qt::AlignLeft);

/// `name` says whose it is, where that is not plain.
Drawing colour_bar(const Colouring& colouring, int width, const QString& name = {});

Drawing legend(const Legend& entries, int width);

/// Both make the first drawing grow.
void put_below(Drawing& column, const Drawing& part, int left = 0);
void put_beside(Drawing& row, const Drawing& part, int gap);

}  // namespace fovea::ui
