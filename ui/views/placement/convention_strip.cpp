#include "ui/views/placement/convention_strip.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QToolButton>
#include <span>

#include "core/placement/conventions.h"
#include "ui/imaging/qt_images.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

constexpr QSize kPreviewSize(120, 80);
constexpr std::size_t kMostConventions = 6;

QPixmap convention_preview(const Picture& image, const std::vector<Footprint>& footprints,
                           double pixel_ratio) {
  const QRectF cells(0, 0, static_cast<double>(image.plane.across().extent),
                     static_cast<double>(image.plane.down().extent));
  const Camera camera = Camera::fitting(cells, QRectF({}, kPreviewSize) - QMarginsF(4, 4, 4, 4), 100);
  QPixmap pixmap = QPixmap::fromImage(render_image(
      image, camera.viewport(QRectF({}, kPreviewSize), pixel_ratio), Sampling::nearest, {.threads = 1}));
  pixmap.setDevicePixelRatio(pixel_ratio);
  QPainter painter(&pixmap);
  const auto at = [&](Point point) {
    return camera.to_screen({std::clamp(point.x, -cells.width(), 2 * cells.width()),
                             std::clamp(point.y, -cells.height(), 2 * cells.height())});
  };
  for (Index i = 0; const Footprint& footprint : footprints) {
    painter.setPen(QPen(glimpse_colour(i++), 1.5));
    if (footprint.is_finite()) painter.drawRect(QRectF(at(footprint.corners[0]), at(footprint.corners[2])));
  }
  return pixmap;
}

}  // namespace

ConventionStrip::ConventionStrip(Session& session, const Canvas& canvas)
    : session_(session), canvas_(canvas), choices_(make_layout<QHBoxLayout>(nullptr, {}, 6)) {
  setAttribute(Qt::WA_StyledBackground);
  setProperty("role", "stage");
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  describe(this, tr("Box formats"));
  QToolButton* close = make_close_button(tr("Keep this format"));
  auto* heading = make_layout<QHBoxLayout>(nullptr);
  heading->addWidget(make_label(tr("Which of these do the numbers mean?"), "muted"), 1);
  heading->addWidget(close);
  auto* column = make_layout<QVBoxLayout>(this, {14, 2, 8, 6}, 2);
  column->addLayout(heading);
  column->addLayout(choices_);
  connect(close, &QToolButton::clicked, this, [this] { session_.glimpses.set_asks_convention(false); });
  connect(&session.glimpses, &GlimpseEditor::changed, this, &ConventionStrip::refresh);
  connect(&canvas, &Canvas::view_changed, this, &ConventionStrip::refresh);
  rest_.setSingleShot(true);
  rest_.setInterval(150);
  connect(&rest_, &QTimer::timeout, this, &ConventionStrip::rebuild);
  hide();
}

void ConventionStrip::refresh() {
  const GlimpseEditor& editor = session_.glimpses;
  const Signature* signature = session_.document.current_signature();
  const bool asks = editor.asks_convention() && signature && canvas_.picture().tensor;
  setVisible(asks);
  const auto before = shown_;
  shown_ = asks ? std::tuple(canvas_.picture(), editor.stored(), signature->arguments()) : decltype(shown_)();
  if (!asks) return rest_.stop();
  if (shown_ == before) return;
  // The previews take longer than a frame can spare, so they wait for a drag to rest.
  const bool only_moved = std::get<Picture>(shown_) == std::get<Picture>(before) &&
                          std::get<Arguments>(shown_) == std::get<Arguments>(before);
  only_moved ? rest_.start() : rebuild();
}

void ConventionStrip::rebuild() {
  const GlimpseEditor& editor = session_.glimpses;
  const Signature* signature = session_.document.current_signature();
  rest_.stop();
  if (!signature) return;
  clear_layout(choices_);
  const Step& step = *session_.document.current_step();
  const std::vector<PlausibleConvention> plausible =
      plausible_conventions(*step.op, step.arguments, signature->spec(step.op->main_input()), editor.source(),
                            step.reading, editor.image());
  for (const PlausibleConvention& convention :
       std::span(plausible).first(std::min(plausible.size(), kMostConventions))) {
    QStringList words;
    for (const auto& argument : convention.arguments) words << qs(argument.second);
    auto* button = new QToolButton;
    button->setText(words.join(' '));
    button->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
    button->setIconSize(kPreviewSize);
    button->setIcon(convention_preview(canvas_.picture(), convention.footprints, devicePixelRatioF()));
    const bool is_current = std::ranges::includes(signature->arguments(), convention.arguments);
    button->setStyleSheet(QString("padding: 2px; border: 2px solid %1")
                              .arg((is_current ? theme().accent : theme().border).name()));
    describe(button, button->text());
    connect(button, &QToolButton::clicked, this,
            [this, arguments = convention.arguments] { choose(arguments); });
    choices_->addWidget(button);
  }
  if (plausible.empty()) choices_->addWidget(make_label(tr("No format puts these boxes on the image.")));
  choices_->addStretch(1);
}

void ConventionStrip::choose(const Arguments& arguments) {
  session_.glimpses.set_asks_convention(false);
  Step step = *session_.document.current_step();
  for (const auto& [name, text] : arguments) step.arguments[name] = text;
  if (step != *session_.document.current_step()) session_.document.replace_step(tr("Change format"), step);
}

}  // namespace fovea::ui
