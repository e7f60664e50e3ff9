#include "ui/views/sizing/size_tool.h"

#include <QMouseEvent>
#include <QPainter>

#include "core/base/update.h"
#include "core/engine/new_step.h"
#include "core/offers/sizing.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

void draw_size_handle(QPainter& painter, QPointF corner) {
  painter.fillRect(QRectF(corner - QPointF(5, 5), QSizeF(10, 10)), QColor(0, 0, 0, 160));
  painter.fillRect(QRectF(corner - QPointF(4, 4), QSizeF(8, 8)), theme().accent);
}

}  // namespace

std::optional<Error> set_output_size(Document& document, std::array<Index, 2> size, int gesture) {
  const Step* step = document.current_step();
  const auto* offer = step ? step->op->offer<SizingOffer>() : nullptr;
  if (!offer) return std::nullopt;
  return document.replace_step(QObject::tr("Change %1").arg(qs(offer->parameter)),
                               with_argument(document.workspace(), *step, offer->parameter,
                                             Param().integers_text({size[0], size[1]}), {}, false),
                               gesture);
}

std::optional<QRectF> SizeTool::shown_image() const {
  const StepResult* result = session_.results.current();
  const auto* offer = result ? result->call.op->offer<SizingOffer>() : nullptr;
  if (!offer || canvas_.picture().tensor != result->output) return std::nullopt;
  ImageGeometry images = offer->source(result->call);
  const Dims size = result->call.op->param_named(offer->parameter)
                        ->parse_integers(result->call.arguments()[offer->parameter], Unknowns::refused);
  images.height = size[0];
  images.width = size[1];
  const std::vector<ImageTile> tiles = image_tiles(canvas_, images);
  if (tiles.empty() || tiles[0].corner() != QPointF()) return std::nullopt;
  const Camera& camera = canvas_.camera();
  return QRectF(camera.origin,
                QSizeF(static_cast<double>(images.width), static_cast<double>(images.height)) * camera.scale);
}

bool SizeTool::is_on_handle(QPointF point) const {
  const std::optional<QRectF> image = shown_image();
  return image && QLineF(image->bottomRight(), point).length() <= 9;
}

QRectF SizeTool::Drag::wanted_image() const {
  const QSizeF pixels(static_cast<double>(wanted[1]), static_cast<double>(wanted[0]));
  return {start.topLeft(), pixels * (start.width() / size.width())};
}

// Until the exact result is on the screen, the picture from before stands in for it.
bool SizeTool::hides_picture() const {
  return drag_ && (shown_image() != drag_->wanted_image() || !canvas_.has_frame());
}

void SizeTool::paint_drag(QPainter& painter, const Drag& drag) const {
  const QRectF image = drag.wanted_image();
  if (hides_picture()) {
    painter.fillRect(canvas_.rect(), theme().canvas);
    painter.drawImage(
        QTransform(image.width(), 0, 0, image.height(), image.left(), image.top()).mapRect(drag.previewed),
        drag.preview);
  }
  draw_frame(painter, image & QRectF(canvas_.rect()).adjusted(-4, -4, 4, 4), theme().accent, 1);
  draw_size_handle(painter, image.bottomRight());
  const QString text = QString(" %1 × %2 ").arg(drag.wanted[0]).arg(drag.wanted[1]);
  QRectF tag = painter.boundingRect(QRectF(), Qt::AlignLeft, text);
  tag.moveBottomRight((image & QRectF(canvas_.rect())).bottomRight() - QPointF(8, 8));
  tag.moveTopLeft({std::max(0.0, tag.left()), std::max(0.0, tag.top())});
  painter.fillRect(tag, QColor(0, 0, 0, 180));
  painter.setPen(Qt::white);
  painter.drawText(tag, text);
}

void SizeTool::paint(QPainter& painter) {
  if (drag_) return paint_drag(painter, *drag_);
  if (const std::optional<QRectF> image = shown_image();
      image && QRectF(canvas_.rect()).contains(image->bottomRight()))
    draw_size_handle(painter, image->bottomRight());
}

bool SizeTool::press(const QMouseEvent& event) {
  if (!is_on_handle(event.position())) return false;
  const Call& call = session_.results.current()->call;
  const QRectF image = shown_image().value();
  const QRectF in_view = image & QRectF(canvas_.rect());
  const QImage screen = canvas_.snapshot();
  const QSizeF size = image.size() / canvas_.camera().scale;
  drag_ = Drag{
      call.op->offer<SizingOffer>()->source(call),
      image,
      size,
      event.position(),
      screen.copy(QTransform::fromScale(screen.devicePixelRatio(), screen.devicePixelRatio())
                      .mapRect(in_view)
                      .toRect()),
      QTransform(image.width(), 0, 0, image.height(), image.left(), image.top()).inverted().mapRect(in_view),
      canvas_.is_fitted(),
      session_.document.new_gesture(),
      {qRound64(size.height()), qRound64(size.width())}};
  // The picture must grow with the mouse, and not be fitted anew.
  canvas_.set_camera(Camera(canvas_.camera()));
  return true;
}

bool SizeTool::move(const QMouseEvent& event) {
  if (!drag_) {
    if (update_changes(has_cursor_, is_on_handle(event.position())))
      has_cursor_ ? canvas_.setCursor(Qt::SizeFDiagCursor) : canvas_.unsetCursor();
    return false;
  }
  const QPointF by = (event.position() - drag_->pressed_at) * (drag_->size.width() / drag_->start.width());
  const double height = std::max(1.0, drag_->size.height() + by.y());
  const double width = std::max(1.0, drag_->size.width() + by.x());
  std::array<Index, 2> size = {qRound64(height), qRound64(width)};
  if (keeps_aspect_ != event.modifiers().testFlag(Qt::ShiftModifier)) {
    // The nearest point on the diagonal.
    const auto rows = static_cast<double>(drag_->source.height);
    const auto columns = static_cast<double>(drag_->source.width);
    const double scale = (height * rows + width * columns) / (rows * rows + columns * columns);
    size =
        size_with_shorter_side(drag_->source, std::max<Index>(1, qRound64(scale * std::min(rows, columns))));
  }
  const int gesture = drag_->gesture;
  if (size != drag_->wanted && !set_output_size(session_.document, size, gesture) && drag_)
    drag_->wanted = size;
  canvas_.update();
  return true;
}

void SizeTool::release() {
  if (const std::optional<Drag> ended = std::exchange(drag_, std::nullopt); ended && ended->was_fitted)
    canvas_.set_camera(std::nullopt);
  canvas_.update();
}

}  // namespace fovea::ui
