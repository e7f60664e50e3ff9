#pragma once

#include <QImage>

#include "core/io/format.h"
#include "core/render/frame.h"

namespace fovea::ui {

/// Lets the core read JPEG, BMP, WebP and GIF.
void add_qt_image_formats();

/// uint8 `[1,H,W,C]` with one, three or four channels.
Tensor tensor_from_image(const QImage& image);

QImage render_image(const Picture& picture, const Viewport& viewport, Sampling sampling,
                    const Context& context);

/// An opaque image, which is drawn by a plain copy.
QImage laid_over(const QColor& background, QImage image);

/// The whole of a tensor's first image, at most `size` pixels large. Null for an empty tensor.
QImage render_thumbnail(const Tensor& tensor, QSize size, const Context& context);

/// The same for a picture.
QImage render_whole(const Picture& picture, QSize size, const Context& context);

QByteArray png_of(const QImage& image);

}  // namespace fovea::ui
