#pragma once

#include "ui/document/glimpse_editor.h"
#include "ui/tools/image_tiles.h"

namespace fovea::ui {

/// Where the handle that turns a footprint is: beyond the middle of its top edge.
QPointF turning_handle(const QPolygonF& outline);

/// Draws one glimpse's footprints. `is_labelled` adds its own point and its number.
void paint_glimpse(QPainter& painter, const Canvas& canvas, const GlimpseEditor& editor,
                   const ImageTile& tile, Index glimpse, bool is_labelled);

}  // namespace fovea::ui
