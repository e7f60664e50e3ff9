#include "ui/figure/playback.h"

#include <QBuffer>
#include <QPdfWriter>

#include <cmath>
#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/update.h"
#include "ui/imaging/qt_images.h"

namespace fovea::ui {
namespace {

using CellsPainter = std::function<void(const Drawing::Cells&, const QRectF& clip)>;

using TrailPainter = std::function<void(const Drawing::Trail&, const QRectF& clip)>;

void play_vectors(const Drawing::Mark& mark, QPainter& painter) {
  if (const auto* shape = std::get_if<Drawing::Shape>(&mark.what)) {
    painter.setPen(shape->pen);
    painter.setBrush(shape->brush);
    painter.drawPath(shape->path);
  } else if (const auto* text = std::get_if<Drawing::Text>(&mark.what)) {
    QFont font = text->font;
    font.setStyleStrategy(
        static_cast<QFont::StyleStrategy>(font.styleStrategy() | QFont::NoSubpixelAntialias));
    painter.setFont(font);
    painter.setPen(text->colour);
    painter.drawText(text->baseline, text->text);
  }
}

void play_drawing(const Drawing& drawing, QPainter& painter, const CellsPainter& paint_cells,
                  const TrailPainter& paint_trail, const Context& context) {
  if (drawing.background.alpha() > 0)
    painter.fillRect(QRectF({}, QSizeF(drawing.size) + QSizeF(2, 2)), drawing.background);
  painter.setRenderHints(QPainter::Antialiasing | QPainter::LosslessImageRendering);
  QRectF clip;
  for (const Drawing::Mark& mark : drawing.marks) {
    context.check();
    if (update_changes(clip, mark.clip)) painter.setClipRect(clip);
    play_vectors(mark, painter);
    if (const auto* cells = std::get_if<Drawing::Cells>(&mark.what)) paint_cells(*cells, clip);
    if (const auto* trail = std::get_if<Drawing::Trail>(&mark.what)) paint_trail(*trail, clip);
  }
}

void paint_pixels(QPainter& painter, QPoint at, const QImage& pixels) {
  painter.setWorldMatrixEnabled(false);
  painter.drawImage(at, pixels);
  painter.setWorldMatrixEnabled(true);
}

QImage clear_image(QSize size) {
  QImage image(size, QImage::Format_ARGB32_Premultiplied);
  if (image.isNull()) throw std::bad_alloc();
  image.fill(Qt::transparent);
  return image;
}

}  // namespace

QSize pixel_size(QSize size, double scale) {
  constexpr int kLongestSide = 32767;
  const double width = std::max(1.0, std::round(size.width() * scale));
  const double height = std::max(1.0, std::round(size.height() * scale));
  if (std::max(width, height) > kLongestSide)
    refuse("scale", "gives {}×{} pixels; the longest side is {}", width, height, kLongestSide);
  require_memory(4 * width * height, "scale", fmt::format("{}×{} pixels", width, height));
  return {static_cast<int>(width), static_cast<int>(height)};
}

void Rasteriser::extend(DrawnTrail& drawn, const Drawing::Trail& trail, QRect area, QSize size) const {
  if (drawn.area != area || drawn.count > trail.count || drawn.points != trail.points)
    drawn = {trail.points, 0, area, clear_image(area.size())};
  QPainter painter(&drawn.image);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.translate(-area.topLeft());
  painter.scale(scale_, scale_);
  for (const Drawing::Mark& mark : trail.marks_from(drawn.count, size).marks) play_vectors(mark, painter);
  drawn.count = trail.count;
}

QImage Rasteriser::image_of(const Drawing& drawing, const Context& context) {
  scale_ = pixels_an_inch_ / 96 * drawing.unit;
  QImage image = clear_image(pixel_size(drawing.size, scale_));
  QPainter painter(&image);
  painter.scale(scale_, scale_);
  const auto paint_cells = [&](const Drawing::Cells& cells, const QRectF& clip) {
    // Rendered for these very pixels, so nothing is resampled.
    const Camera camera{cells.camera.scale * scale_, cells.camera.origin * scale_};
    const QRect area =
        painter.transform().mapRect(clip & cells.camera.rect_of(cells.picture.plane.all())).toAlignedRect();
    paint_pixels(painter, area.topLeft(),
                 render_image(cells.picture, camera.viewport(area, 1), Sampling::area, context));
  };
  std::size_t trails_met = 0;
  const auto paint_trail = [&](const Drawing::Trail& trail, const QRectF& clip) {
    if (trails_met == trails_.size()) trails_.emplace_back();
    DrawnTrail& drawn = trails_[trails_met++];
    extend(drawn, trail, painter.transform().mapRect(clip).toAlignedRect(), drawing.size);
    paint_pixels(painter, drawn.area.topLeft(), drawn.image);
  };
  play_drawing(drawing, painter, paint_cells, paint_trail, context);
  return image;
}

EmbeddedImage embedded_image(const Drawing::Cells& cells, const QRectF& clip, double scale,
                             const Context& context) {
  const Plane& plane = cells.picture.plane;
  const QRectF all(0, 0, static_cast<double>(plane.across().length()),
                   static_cast<double>(plane.down().length()));
  const QRectF shown =
      all & QRectF(cells.camera.to_plane(clip.topLeft()), cells.camera.to_plane(clip.bottomRight()));
  if (shown.isEmpty()) return {};
  const double wanted = cells.camera.scale * scale;
  const double per_cell = wanted < 0.5 ? wanted : std::ceil(wanted);
  Viewport viewport{per_cell, std::floor(shown.left()), std::floor(shown.top())};
  const QSize size =
      pixel_size({static_cast<int>(std::ceil((std::ceil(shown.right()) - viewport.left) * per_cell)),
                  static_cast<int>(std::ceil((std::ceil(shown.bottom()) - viewport.top) * per_cell))},
                 1);
  viewport.width = size.width();
  viewport.height = size.height();
  return {render_image(cells.picture, viewport, Sampling::area, context), cells.camera.rect_of(viewport)};
}

QByteArray pdf_of(const Drawing& drawing, const QString& title, double scale, const Context& context) {
  QBuffer buffer;
  buffer.open(QIODevice::WriteOnly);
  QPdfWriter writer(&buffer);
  writer.setCreator("Fovea");
  writer.setTitle(title);
  writer.setResolution(96);
  const QSizeF points = QSizeF(drawing.size) * drawing.unit * 72 / 96;
  const QSize whole(qCeil(points.width() - 1e-6), qCeil(points.height() - 1e-6));
  writer.setPageLayout(
      {QPageSize(QSizeF(whole), QPageSize::Point, {}, QPageSize::ExactMatch), QPageLayout::Portrait, {}});
  QPainter painter(&writer);
  painter.scale(drawing.unit, drawing.unit);
  const auto paint_cells = [&](const Drawing::Cells& cells, const QRectF& clip) {
    const EmbeddedImage image =
        embedded_image(cells, clip, std::max(scale, kLeastEmbeddedScale) * drawing.unit, context);
    // Qt applies the pen's and the brush's opacity to images too.
    painter.setPen(Qt::black);
    painter.setBrush(Qt::black);
    if (!image.pixels.isNull())
      painter.drawImage(image.target, image.pixels.convertToFormat(QImage::Format_ARGB32));
  };
  const auto paint_trail = [&](const Drawing::Trail& trail, const QRectF& /*clip*/) {
    for (const Drawing::Mark& mark : trail.marks_from(0, drawing.size).marks) play_vectors(mark, painter);
  };
  play_drawing(drawing, painter, paint_cells, paint_trail, context);
  painter.end();
  // Qt's pages are whole points. The text keeps its length, since the file counts its bytes.
  const QByteArray rounded = "/MediaBox [0 0 " + QByteArray::number(whole.width(), 'f', 6);
  QByteArray pdf = buffer.data();
  return pdf.replace(
      rounded,
      ("/MediaBox [0 0 " + QByteArray::number(points.width(), 'f', 6)).leftJustified(rounded.size(), ' '));
}

}  // namespace fovea::ui
