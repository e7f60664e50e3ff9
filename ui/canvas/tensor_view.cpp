#include "ui/canvas/tensor_view.h"

#include <QSlider>

#include "core/base/update.h"
#include "core/render/overlay.h"
#include "ui/canvas/sheet_scroller.h"
#include "ui/canvas/view_bar.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/value_edit.h"

namespace fovea::ui {
namespace {

// Wrapped grids are laid out for a view of about this shape, so that resizing a panel never reflows them.
constexpr double kGridAspect = 1;

bool fits(const Arrangement& arrangement, const Dims& dims) {
  const int channels = arrangement.axis_with(AxisRole::channels);
  return arrangement.roles.size() == dims.size() &&
         (channels < 0 || can_take_role(dims, channels, AxisRole::channels));
}

}  // namespace

TensorView::TensorView(const QString& id, const QString& name, ViewState& state)
    : state_(state),
      title_(make_heading({})),
      detail_(new ElidedLabel),
      header_(make_layout<QHBoxLayout>(nullptr, {14, 6, 8, 2}, 12)),
      canvas_(new Canvas),
      sliders_(make_layout<QGridLayout>(nullptr, {14, 0, 10, 0}, 4)),
      bar_(new ViewBar) {
  setObjectName(id);
  setAttribute(Qt::WA_StyledBackground);
  setProperty("role", "stage");
  describe(this, tr("%1 view").arg(name));
  describe(canvas_, name);
  title_->setMinimumHeight(26);
  header_->addWidget(title_);
  header_->addWidget(detail_, 1);
  auto* column = make_layout<QVBoxLayout>(this);
  column->addLayout(header_);
  auto* middle = make_layout<QHBoxLayout>(nullptr);
  middle->addWidget(canvas_, 1);
  middle->addWidget(new SheetScroller(*canvas_));
  column->addLayout(middle, 1);
  column->addLayout(sliders_);
  column->addWidget(bar_);

  // Most results arrive within a frame or two, and dimming for those would flicker.
  stale_delay_.setInterval(120);
  stale_delay_.setSingleShot(true);
  connect(&stale_delay_, &QTimer::timeout, this, [this] { canvas_->set_stale(true); });
  connect(canvas_, &Canvas::view_changed, this, [this] {
    bar_->show_zoom(canvas_->camera().scale);
    if (shown_key_.isEmpty() || state_.keeps_framings) return;
    const Camera& camera = canvas_->camera();
    const QSizeF cells(canvas_->width() / camera.scale, canvas_->height() / camera.scale);
    const Framing framing{camera.scale, {camera.to_plane({}), cells}};
    state_.choices[shown_key_].framing = canvas_->is_fitted() ? std::nullopt : std::optional(framing);
  });
  connect_bar();
}

void TensorView::connect_bar() {
  connect(bar_, &ViewBar::role_chosen, this, [this](int axis, AxisRole role) {
    Arrangement changed = arrangement();
    changed.assign(subject_.tensor.dims(), axis, role);
    rearrange(changed);
  });
  connect(bar_, &ViewBar::layout_chosen, this,
          [this](const char* layout) { rearrange(image_arrangement(subject_.tensor.spec(), layout)); });
  connect(bar_, &ViewBar::axes_reset, this, [this] { rearrange(std::nullopt); });
  connect(bar_, &ViewBar::map_chosen, this, [this](ColourMap map) {
    choices().map = map;
    Arrangement single = arrangement();
    const int axis = single.axis_with(AxisRole::channels);
    if (canvas_->plane().channels() == 1) return refresh();
    // A map colours one channel at a time.
    single.assign(subject_.tensor.dims(), axis, AxisRole::slider);
    rearrange(single);
  });
  connect(bar_, &ViewBar::range_chosen, this, [this](std::optional<std::pair<double, double>> range) {
    choices().range = range;
    refresh();
  });
  connect(bar_, &ViewBar::rule_chosen, this, [this](RangeRule rule) {
    choices().range.reset();
    choices().rule = rule;
    refresh();
  });
  connect(bar_, &ViewBar::fit_asked, this, [this] { canvas_->set_camera(std::nullopt); });
}

void TensorView::set_title(const QString& title, const QString& detail) {
  title_text_ = title;
  title_->setText(title.toUpper());
  detail_->setText(detail);
}

QString TensorView::detail() const { return detail_->text(); }

void TensorView::frame(const std::optional<Framing>& framing) {
  canvas_->set_camera(framing
                          ? std::optional(Camera{framing->scale, -framing->cells.topLeft() * framing->scale})
                          : std::nullopt);
}

void TensorView::add_to_header(QWidget* widget) { header_->addWidget(widget); }

void TensorView::show_subject(const Subject& subject) {
  if (subject == subject_) return;
  if (subject.tensor.size() == 0)
    return show_message(tr("Empty: %1").arg(qs(spec_text(subject.tensor.spec()))));
  if (subject.key != subject_.key) {
    statistics_job_.cancel();
    canvas_->set_stale(false);
  }
  subject_ = subject;
  refresh();
}

void TensorView::show_message(const QString& message, bool is_error) {
  statistics_job_.cancel();
  subject_ = {};
  shown_key_.clear();

  canvas_->set_message(message, is_error);
  update_sliders();
  bar_->hide();
}

void TensorView::set_stale(bool stale) {
  if (!stale) {
    stale_delay_.stop();
    canvas_->set_stale(false);
  } else if (!stale_delay_.isActive()) {
    stale_delay_.start();
  }
}

Arrangement TensorView::arrangement() {
  const Dims& dims = subject_.tensor.dims();
  ViewChoices& chosen = choices();
  Arrangement result = chosen.arrangement && fits(*chosen.arrangement, dims)
                           ? *chosen.arrangement
                           : subject_.arrangement.value_or(guess_arrangement(subject_.tensor.spec()));
  if (subject_.backdrop) std::ranges::replace(result.roles, AxisRole::channels, AxisRole::slider);
  chosen.position.resize(dims.size());
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    result.position[axis] =
        result.roles[axis] == AxisRole::slider ? std::min(chosen.position[axis], dims[axis] - 1) : 0;
  }
  return result;
}

void TensorView::rearrange(const std::optional<Arrangement>& arrangement) {
  choices().arrangement = arrangement;
  refresh();
  canvas_->set_camera(std::nullopt);
}

void TensorView::set_position(int axis, Index position) {
  if (!subject_.tensor || axis >= subject_.tensor.rank() ||
      !Range{0, subject_.tensor.dims()[axis]}.contains(position))
    return;
  const Arrangement current = arrangement();
  if (current.roles[axis] != AxisRole::slider || current.position[axis] == position) return;
  choices().position[axis] = position;
  refresh();
  emit slid(axis, position);
}

void TensorView::follow(TensorView& leader, bool shares_colours) {
  if (!subject_.tensor || !leader.subject_.tensor || subject_.tensor.dims() != leader.subject_.tensor.dims())
    return;
  const auto colours_of = [](ViewChoices& of) { return std::tie(of.map, of.range, of.rule); };
  const bool recoloured = shares_colours && colours_of(choices()) != colours_of(leader.choices());
  if (recoloured) colours_of(choices()) = colours_of(leader.choices());
  if (const Arrangement wanted = leader.arrangement(); recoloured || wanted != arrangement()) {
    choices().arrangement = wanted;
    choices().position = wanted.position;
    refresh();
  }
  choices().framing = leader.choices().framing;
  frame(choices().framing);
}

void TensorView::reveal(const Box& box) {
  if (!subject_.tensor || std::ssize(box.start) != subject_.tensor.rank()) return;
  const Dims position = arrangement().position;
  for (int axis = 0; axis < std::ssize(position); ++axis) {
    if (box.stop[axis] > box.start[axis])
      set_position(axis, std::clamp(position[axis], box.start[axis], box.stop[axis] - 1));
  }
}

void TensorView::refresh() {
  if (!subject_.tensor) return;
  const Plane plane(subject_.tensor.dims(), arrangement(), kGridAspect,
                    subject_.backdrop ? &subject_.backdrop->images.plane : nullptr);
  const Tensor source = subject_.tensor;
  const RangeRule rule = choices().rule;
  const std::optional<Colouring> known =
      subject_.colouring || subject_.backdrop ? subject_.colouring : natural_colouring(source.spec());
  if (known && rule == RangeRule::bulk) {
    statistics_job_.cancel();
    return present(subject_, plane, *known);
  }
  const Range positions = measured_positions(source.dims(), plane.arrangement());
  const std::tuple part(source.id(), positions.start, positions.stop, rule, plane.channels(),
                        subject_.backdrop != nullptr, rule == RangeRule::each_tile ? plane : Plane());
  const auto present_measured = [this, subject = subject_, plane, part](Colouring colouring) {
    measured_part_ = part;
    measured_ = colouring;
    // Grey would pass for part of the image under it.
    if (subject.backdrop && colouring.map == ColourMap::grey) colouring.map = ColourMap::viridis;
    present(subject, plane, colouring);
  };
  if (measured_part_ == part) {
    statistics_job_.cancel();
    return present_measured(measured_);
  }
  statistics_job_.start(std::bind_front(measured_colouring, source, plane, rule), present_measured);
}

void TensorView::present(const Subject& subject, const Plane& plane, Colouring colouring) {
  const ViewChoices chosen = state_.choices[subject.key];
  colouring.map = chosen.map.value_or(subject.map.value_or(colouring.map));
  if (chosen.range) {
    const auto [lo, hi] = *chosen.range;
    colouring = {.map = colouring.map, .lo = lo, .hi = hi, .knee = colouring.knee};
  }
  const bool recoloured = !canvas_->picture().tensor || colouring != canvas_->picture().colouring;
  const bool same_subject = !update_changes(shown_key_, subject.key);
  canvas_->set_picture(
      {subject.tensor, subject.marks, plane, colouring, subject.keeps_peaks, subject.backdrop}, same_subject);
  if (!same_subject) frame(chosen.framing);
  bar_->show_picture(canvas_->picture(), chosen.range ? std::nullopt : std::optional(chosen.rule));
  bar_->show();
  update_sliders();
  if (recoloured) emit colouring_changed();
}

void TensorView::update_sliders() {
  const Plane& plane = canvas_->plane();
  std::vector<std::pair<int, Index>> axes;
  for (int axis = 0; axis < std::ssize(plane.dims()); ++axis) {
    if (plane.arrangement().roles[axis] == AxisRole::slider && plane.dims()[axis] > 1)
      axes.emplace_back(axis, plane.dims()[axis]);
  }
  if (update_changes(slider_axes_, {axes, subject_.axis_names})) {
    clear_layout(sliders_);
    for (int row = 0; row < std::ssize(axes); ++row) {
      const int axis = axes[row].first;
      auto* slider = new QSlider(Qt::Horizontal);
      slider->setMaximum(
          static_cast<int>(std::min<Index>(axes[row].second - 1, std::numeric_limits<int>::max())));
      slider->setPageStep(std::max(1, slider->maximum() / 10));
      auto* edit = new ValueEdit(ValueEdit::Stepping::integer);
      edit->setProperty("quiet", true);
      edit->setFixedWidth(fontMetrics().horizontalAdvance(QString::number(axes[row].second)) + 22);
      describe(slider, tr("Axis %1").arg(axis));
      describe(edit, tr("Position on axis %1").arg(axis), tr("From 0 to %1.").arg(axes[row].second - 1));
      connect(slider, &QSlider::valueChanged, this,
              [=, this](int position) { set_position(axis, position); });
      connect(edit, &ValueEdit::entered, this, [=, this](const QString& text) {
        set_position(axis, parse_integer(text.toStdString()).value_or(-1));
      });
      sliders_->addWidget(make_label(subject_.axis_names.value(axis, tr("axis %1").arg(axis)), "muted"), row,
                          0);
      sliders_->addWidget(slider, row, 1);
      sliders_->addWidget(edit, row, 2);
    }
  }
  for (int row = 0; row < std::ssize(axes); ++row) {
    const Index position = plane.arrangement().position[axes[row].first];
    auto* slider = static_cast<QSlider*>(sliders_->itemAtPosition(row, 1)->widget());
    const QSignalBlocker silent(slider);
    slider->setValue(static_cast<int>(std::min<Index>(position, slider->maximum())));
    static_cast<ValueEdit*>(sliders_->itemAtPosition(row, 2)->widget())
        ->show_value(QString::number(position));
  }
}

}  // namespace fovea::ui
