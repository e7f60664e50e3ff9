#pragma once

#include <QPainter>

#include "ui/canvas/camera.h"

namespace fovea::ui {

/// Writes the values into cells that are large enough, and gives marked cells a symbol.
void paint_cell_numbers(QPainter& painter, const Picture& picture, const Camera& camera,
                        const CellBlock& visible);

/// The exact text if it has at most `room` characters; otherwise rounded to fit, or empty.
std::string fitted_number(const Scalar& value, int room);

QString symbol_of(Mark mark);

}  // namespace fovea::ui
