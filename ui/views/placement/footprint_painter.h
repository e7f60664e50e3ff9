#pragma once

#include "ui/document/glimpse_editor.h"
#include "ui/tools/image_tiles.h"

namespace fovea::ui {

/// Where the handle that turns a footprint is: beyond the middle of its top edge.
QPointF turning_handle(const QPolygonF& outline);

/// The middle of the edge from this corner to the next.
QPointF shearing_handle(const QPolygonF& outline, int edge);

enum class GlimpseDetail {
  thin,  ///< One line, for a crowd of them.
  outlined,
  marked,  ///< With its own point.
  named,   ///< And with its number or label.
};

/// Its label keeps clear of `labels`, and joins them.
void paint_glimpse(QPainter& painter, const Canvas& canvas, const GlimpseEditor& editor,
                   const ImageTile& tile, Index glimpse, GlimpseDetail detail, std::vector<QRectF>& labels);

}  // namespace fovea::ui
