#include "ui/canvas/tensor_view.h"

#include "core/base/update.h"
#include "core/render/first_look.h"
#include "core/render/overlay.h"
#include "ui/canvas/axis_sliders.h"
#include "ui/canvas/index_field.h"
#include "ui/canvas/sheet_scroller.h"
#include "ui/canvas/view_bar.h"
#include "ui/widgets/controls.h"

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
      sliders_(new AxisSliders),
      index_(new IndexField),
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
  column->addWidget(sliders_);
  column->addWidget(index_);
  index_->hide();
  connect(sliders_, &AxisSliders::moved, this, &TensorView::set_position);
  connect(index_, &IndexField::entered, this, &TensorView::go_to);
  connect(index_, &IndexField::kept, this, &TensorView::slice_asked);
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
  connect(bar_, &ViewBar::sort_chosen, this, [this](TileSort sort) {
    choices().sort = sort;
    refresh();
  });
  connect(bar_, &ViewBar::index_asked, index_, &IndexField::start_typing);
  connect(bar_, &ViewBar::patches_asked, this, &TensorView::patches_asked);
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
  sliders_->show_plane({}, {});
  index_->hide();
  bar_->hide();
}

void TensorView::set_stale(bool stale) {
  canvas_->set_awaits_picture(stale);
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
  auto& [looked_at, looked_dims, first] = first_look_;
  if (!subject_.arrangement &&
      (looked_at != subject_.key || looked_dims != dims || first.roles.size() != dims.size()))
    first_look_ = {subject_.key, dims, first_arrangement(subject_.tensor)};
  Arrangement result = chosen.arrangement && fits(*chosen.arrangement, dims)
                           ? *chosen.arrangement
                           : subject_.arrangement.value_or(first);
  result.widens_hairline =
      subject_.is_node && !subject_.arrangement && subject_.tensor.spec().axes == ImageAxes::unknown;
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

void TensorView::show_only(Index position) {
  Arrangement alone = arrangement();
  alone.roles[0] = AxisRole::slider;
  alone.sheet_columns = 0;
  choices().arrangement = alone;
  choices().position[0] = position;
  refresh();
}

void TensorView::show_index_field(bool shown) { index_->setVisible(shown); }

void TensorView::go_to(const Box& box, const std::vector<bool>& is_single) {
  const Tensor& tensor = subject_.tensor;
  if (!tensor || tensor.rank() != std::ssize(is_single)) return;
  const Arrangement first = subject_.arrangement.value_or(first_arrangement(tensor));
  Arrangement wanted{first.roles, box.start};
  Dims rest;
  bool keeps_roles = true;
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    if (!is_single[axis]) rest.push_back(tensor.dims()[axis]);
    keeps_roles &=
        !is_single[axis] || (first.roles[axis] != AxisRole::rows && first.roles[axis] != AxisRole::columns);
  }
  const Arrangement guessed = guess_arrangement({tensor.dtype(), Shape(rest)});
  for (int axis = 0, next = 0; axis < tensor.rank(); ++axis) {
    if (is_single[axis])
      wanted.roles[axis] = AxisRole::slider;
    else if (!keeps_roles)
      wanted.roles[axis] = guessed.roles[next++];
  }
  choices().position = box.start;
  rearrange(wanted);
  const Plane plane(tensor.dims(), arrangement(), kGridAspect);
  QRectF cells;
  for (const CellBlock& block : plane.blocks_of(box, plane.all()))
    cells |= QRectF(QPointF(static_cast<double>(block.columns.start), static_cast<double>(block.rows.start)),
                    QPointF(static_cast<double>(block.columns.stop), static_cast<double>(block.rows.stop)));
  Index picked = 1;
  for (int axis = 0; axis < tensor.rank(); ++axis) picked *= box.stop[axis] - box.start[axis];
  if (picked < element_count(rest) && !cells.isEmpty())
    canvas_->set_camera(Camera::fitting(cells, QRectF(canvas_->rect()) - canvas_->fit_room(), 130));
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

bool TensorView::sort_tiles(Plane& plane) {
  const std::tuple wanted(subject_.tensor, plane, choices().sort);
  if (choices().sort == TileSort::position || !subject_.is_node || plane.across().gap == 0) return true;
  if (sorted_ != wanted) {
    statistics_job_.start(std::bind_front(sorted_tiles, subject_.tensor, plane, choices().sort),
                          [=, this](const Dims& order) {
                            sorted_ = wanted;
                            tile_order_ = std::make_shared<Dims>(order);
                            QTimer::singleShot(0, this, &TensorView::refresh);
                          });
    return false;
  }
  Arrangement sorted = plane.arrangement();
  sorted.tile_order = tile_order_;
  plane = plane.rearranged(sorted, kGridAspect);
  return true;
}

void TensorView::refresh() {
  if (!subject_.tensor) return;
  Plane plane(subject_.tensor.dims(), arrangement(), kGridAspect,
              subject_.backdrop ? &subject_.backdrop->images.plane : nullptr);
  if (!sort_tiles(plane)) return;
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
  bar_->show_sort(subject.is_node ? std::optional(chosen.sort) : std::nullopt);
  bar_->show();
  sliders_->show_plane(plane, subject.axis_names);
  index_->show_plane(plane);
  if (recoloured) emit colouring_changed();
}

}  // namespace fovea::ui
