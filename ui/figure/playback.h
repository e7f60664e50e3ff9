#pragma once

#include <QImage>

#include "ui/figure/drawing.h"

// A drawing as pixels or as a PDF. For any thread.
namespace fovea::ui {

/// The size that `rasterise` gives. Refuses one that is too large.
QSize pixel_size(QSize size, double scale);
QImage rasterise(const Drawing& drawing, double scale, const Context& context);

QByteArray pdf_of(const Drawing& drawing, const QString& title, double scale, const Context& context);

/// Pixels to embed in a vector file. Each cell is a whole number of them, and enough that a viewer which
/// smooths images still shows sharp cells.
struct EmbeddedImage {
  QImage pixels;
  QRectF target;
};
EmbeddedImage embedded_image(const Drawing::Cells& cells, const QRectF& clip, double scale,
                             const Context& context);

}  // namespace fovea::ui
