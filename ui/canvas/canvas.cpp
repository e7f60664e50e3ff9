#include "ui/canvas/canvas.h"

#include <QMouseEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <thread>

#include <cmath>
#include "core/base/update.h"
#include "ui/canvas/cell_numbers.h"
#include "ui/canvas/drawing.h"
#include "ui/imaging/qt_images.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

constexpr double kLargestScale = 400;
constexpr double kLargestFittedScale = 130;
// Averaging this many cells takes about two milliseconds; with more, a sampled frame is shown first.
constexpr double kMostCellsWithoutDraft = 3e5;

// During a drag the next request comes within this time, and frames that were sampled and averaged by turns
// would shimmer.
void wait_for_rest(const Context& context) {
  constexpr int kNaps = 100;
  context.in_order().for_chunks(
      kNaps, 1, [](Range /*nap*/) { std::this_thread::sleep_for(std::chrono::microseconds(250)); });
}

}  // namespace

Canvas::Canvas() {
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setMinimumSize(120, 50);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  put_off_.setSingleShot(true);
  put_off_.setInterval(16);
  connect(&put_off_, &QTimer::timeout, this, qOverload<>(&QWidget::update));
}

void Canvas::set_picture(Picture picture, bool same_subject) {
  if (picture == picture_ && same_subject) return;
  const bool resized = picture.plane.across() != plane().across() || picture.plane.down() != plane().down();
  picture_ = std::move(picture);
  message_.clear();
  if (!same_subject) {
    job_.cancel();
    frame_ = {};
    requested_ = painted_ = {};
  }
  if (same_subject && !resized) {
    request_frame();
    update_with_next_frame();
    emit view_changed();
    return;
  }
  if (fitted_) fit();
  moved();
}

void Canvas::set_message(const QString& message, bool is_error) {
  if (picture_.tensor) set_picture({}, false);
  message_ = message;
  message_is_error_ = is_error;
  update();
}

void Canvas::set_stale(bool stale) {
  if (update_changes(stale_, stale)) update();
}

void Canvas::set_awaits_picture(bool awaits) {
  awaits_picture_ = awaits;
  if (put_off_.isActive()) update_with_next_frame();
}

void Canvas::update_with_next_frame() {
  if (!awaits_picture_ && frame_.picture == picture_) return update();
  if (!put_off_.isActive()) put_off_.start();
}

void Canvas::add_bottom_layer(Layer* layer) {
  layer->setParent(this);
  layers_.insert(layers_.begin(), layer);
}

void Canvas::add_layer(Layer* layer) {
  layer->setParent(this);
  layers_.push_back(layer);
}

void Canvas::set_fit_room(QMarginsF pixels, QSizeF cells) {
  fit_pixels_ = pixels;
  fit_cells_ = cells;
}

QRectF Canvas::plane_cells() const {
  return {0, 0, static_cast<double>(plane().across().length()), static_cast<double>(plane().down().length())};
}

QRectF Canvas::figure_cells(std::optional<QRectF> in_view) const {
  QRectF cells = plane_cells();
  const QRectF farthest =
      cells + QMarginsF(cells.width(), cells.height(), cells.width(), cells.height()) * 0.75;
  for (const Layer* layer : layers_) cells |= layer->reach() & farthest;
  return in_view && in_view->intersects(cells) && !is_sheet() ? *in_view & cells : cells;
}

void Canvas::fit() {
  const QRectF area = QRectF(rect()) - fit_pixels_;
  QRectF cells = plane_cells() +
                 QMarginsF(fit_cells_.width(), fit_cells_.height(), fit_cells_.width(), fit_cells_.height());
  if (is_sheet())
    cells.setHeight(
        std::min(cells.height(), cells.width() * std::max(area.height(), 8.0) / std::max(area.width(), 8.0)));
  camera_ = Camera::fitting(cells, area, kLargestFittedScale);
}

void Canvas::scroll_to(double row) {
  const double lowest =
      height() - fit_pixels_.bottom() - static_cast<double>(plane().down().length()) * camera_.scale;
  if (lowest >= fit_pixels_.top()) return;
  set_camera(
      Camera{camera_.scale,
             {camera_.origin.x(), std::round(std::clamp(-row * camera_.scale, lowest, fit_pixels_.top()))}});
}

void Canvas::set_camera(const std::optional<Camera>& camera) {
  fitted_ = !camera;
  if (camera) {
    camera_ = *camera;
  } else {
    fit();
  }
  moved();
}

void Canvas::zoom_to(double scale, std::optional<QPointF> anchor) {
  const auto longest = static_cast<double>(std::max(plane().across().length(), plane().down().length()));
  scale = std::clamp(scale, std::min(1.0, 24 / longest), kLargestScale);
  const QPointF at = anchor.value_or(QRectF(rect()).center());
  const QPointF origin = at - camera_.to_plane(at) * scale;
  set_camera(Camera{scale, scale == 1 ? QPointF(std::round(origin.x()), std::round(origin.y())) : origin});
}

void Canvas::moved() {
  request_frame();
  update();
  emit view_changed();
}

void Canvas::request_frame() {
  const Viewport viewport = camera_.viewport(rect(), devicePixelRatioF());
  if (update_changes(background_, theme().canvas)) requested_ = {};
  if (window()->testAttribute(Qt::WA_DontShowOnScreen)) return;
  if (!picture_.tensor || !update_changes(requested_, {picture_, viewport})) return;
  const auto show = [this](const Frame& frame) {
    frame_ = frame;
    update();
  };
  job_.stream([picture = picture_, viewport, background = background_, show](const Context& context,
                                                                             const Job::Post& post) {
    const auto render = [&](Sampling sampling, const Context& how) {
      const Frame frame{picture, viewport,
                        laid_over(background, render_image(picture, viewport, sampling, how))};
      post([show, frame] { show(frame); });
    };
    const CellBlock cells = viewport.cells();
    const double visible = static_cast<double>(cells.rows.cut_to(picture.plane.down().length()).size()) *
                           static_cast<double>(cells.columns.cut_to(picture.plane.across().length()).size());
    if (viewport.scale >= 1 || visible <= kMostCellsWithoutDraft) return render(Sampling::area, context);
    render(Sampling::nearest, context);
    wait_for_rest(context.giving_way_at_once());
    render(Sampling::area, context.giving_way_at_once());
  });
}

CellBlock Canvas::visible_cells() const { return camera_.viewport(rect(), 1).cells(); }

std::optional<Dims> Canvas::element_at(QPointF point) const {
  const QPointF cell = camera_.to_plane(point);
  const std::optional<Index> flat =
      plane().flat_at(static_cast<Index>(std::floor(cell.y())), static_cast<Index>(std::floor(cell.x())));
  return flat ? std::optional(unflatten(plane().dims(), *flat)) : std::nullopt;
}

void Canvas::paint_scene(QPainter& painter, bool exporting) {
  if (!exporting && picture_.tensor && std::ranges::any_of(layers_, &Layer::hides_picture))
    return paint_layers(painter, false);
  const bool in_place = picture_.tensor && frame_.viewport == camera_.viewport(rect(), devicePixelRatioF());
  if (!in_place) painter.fillRect(rect(), theme().canvas);
  if (!picture_.tensor) {
    painter.setPen(message_is_error_ ? theme().error : theme().muted);
    painter.drawText(rect().adjusted(24, 0, -24, 0), Qt::AlignCenter | Qt::TextWordWrap, message_);
    return;
  }
  // A frame made for another camera is stretched into place until its successor arrives.
  const QRectF target = in_place ? rect() : camera_.rect_of(frame_.viewport);
  if (!frame_.image.isNull() && target.width() < 30000) painter.drawImage(target, frame_.image);
  paint_cell_numbers(painter, frame_.picture, camera_, visible_cells());
  if (stale_) painter.fillRect(rect(), with_alpha(theme().canvas, 170));
  paint_layers(painter, exporting);
}

double Canvas::room_under_tiles(const QFont& font, double width) const {
  double most = 0;
  for (const Layer* layer : layers_) most = std::max(most, layer->room_under_tiles(font, width));
  return most;
}

Legend Canvas::legend() const {
  Legend all;
  for (const Layer* layer : layers_) std::ranges::copy(layer->legend(), std::back_inserter(all));
  return all;
}

void Canvas::paint_figure(QPainter& painter, Labelling labelling) {
  const QScopedValueRollback drawing(figure_labels_, std::optional(labelling));
  painter.setClipRect(camera_.rect_of(visible_cells()));
  draw_cells(painter, picture_, camera_);
  painter.setClipping(false);
  paint_cell_numbers(painter, picture_, camera_, visible_cells());
  paint_layers(painter, true);
}

void Canvas::paint_layers(QPainter& painter, bool exporting) {
  for (Layer* layer : layers_) {
    painter.save();
    if (!exporting || layer->is_exported()) layer->paint(painter);
    painter.restore();
  }
}

QImage Canvas::snapshot() {
  QImage image(size() * devicePixelRatioF(), QImage::Format_RGB32);
  image.setDevicePixelRatio(devicePixelRatioF());
  QPainter painter(&image);
  painter.setFont(font());
  paint_scene(painter, true);
  return image;
}

void Canvas::paintEvent(QPaintEvent* event) {
  if (event->rect() == rect()) put_off_.stop();
  // The pixel ratio changes without notice when the window moves to another screen.
  request_frame();
  QPainter painter(this);
  paint_scene(painter, false);
  painted_ = {frame_.picture, frame_.viewport};
  if (hasFocus()) painter.fillRect(0, 0, 2, height(), with_alpha(theme().accent, 110));
}

void Canvas::resizeEvent(QResizeEvent* /*event*/) {
  if (fitted_) fit();
  moved();
}

void Canvas::wheelEvent(QWheelEvent* event) {
  if (is_sheet() && !event->modifiers().testFlag(Qt::ControlModifier))
    return scroll_to(camera_.to_plane(QPointF(0, -event->angleDelta().y())).y());
  zoom_to(camera_.scale * std::pow(1.25, event->angleDelta().y() / 120.0), event->position());
}

void Canvas::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::MiddleButton || (event->button() == Qt::LeftButton && space_held_)) {
    pan_grip_ = event->position() - camera_.origin;
    setCursor(Qt::ClosedHandCursor);
  } else if (event->button() == Qt::LeftButton && picture_.tensor) {
    std::ignore =
        std::any_of(layers_.rbegin(), layers_.rend(), [&](Layer* layer) { return layer->press(*event); });
  }
}

void Canvas::mouseMoveEvent(QMouseEvent* event) {
  if (pan_grip_) return set_camera(Camera{camera_.scale, event->position() - *pan_grip_});
  if (space_held_ || !picture_.tensor) return;
  std::ignore =
      std::any_of(layers_.rbegin(), layers_.rend(), [&](Layer* layer) { return layer->move(*event); });
}

void Canvas::mouseReleaseEvent(QMouseEvent* /*event*/) {
  if (std::exchange(pan_grip_, std::nullopt)) setCursor(space_held_ ? Qt::OpenHandCursor : Qt::ArrowCursor);
  for (Layer* layer : layers_) layer->release();
}

void Canvas::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Space) {
    space_held_ = true;
    if (!pan_grip_) setCursor(Qt::OpenHandCursor);
    return;
  }
  const std::map<int, QPointF> pans = {
      {Qt::Key_Left, {60, 0}}, {Qt::Key_Right, {-60, 0}}, {Qt::Key_Up, {0, 60}}, {Qt::Key_Down, {0, -60}}};
  if (event->modifiers().testFlag(Qt::ControlModifier) && pans.contains(event->key())) {
    return set_camera(Camera{camera_.scale, camera_.origin + pans.at(event->key())});
  }
  if (!picture_.tensor ||
      std::none_of(layers_.rbegin(), layers_.rend(), [&](Layer* layer) { return layer->key(*event); }))
    event->ignore();
}

void Canvas::keyReleaseEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Space || event->isAutoRepeat()) return event->ignore();
  space_held_ = false;
  if (!pan_grip_) unsetCursor();
}

void Canvas::leaveEvent(QEvent* /*event*/) {
  for (Layer* layer : layers_) layer->leave();
}

void Canvas::focusInEvent(QFocusEvent* /*event*/) {
  emit focused();
  update();
}

void Canvas::focusOutEvent(QFocusEvent* /*event*/) {
  space_held_ = false;
  update();
}

}  // namespace fovea::ui
