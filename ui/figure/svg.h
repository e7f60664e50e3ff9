#pragma once

#include "ui/canvas/drawing.h"

namespace fovea::ui {

/// Not through QSvgGenerator, which in Qt 6.4 cannot clip.
QByteArray svg_of(const Drawing& drawing, const QString& title, double scale, const Context& context);

}  // namespace fovea::ui
