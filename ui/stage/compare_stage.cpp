#include "ui/stage/compare_stage.h"

#include <QGridLayout>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QSlider>

#include "ui/tools/mismatch_layer.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {
namespace {

constexpr int kWipeSteps = 1000;

// An error of 0 in an alpha channel would hide the errors in the others.
Arrangement opaque_arrangement(const Spec& spec) {
  Arrangement arrangement = guess_arrangement(spec);
  const int axis = arrangement.axis_with(AxisRole::channels);
  if (axis >= 0 && spec.shape[axis] % 2 == 0) arrangement.assign(spec.shape.dims(), axis, AxisRole::grid);
  return arrangement;
}

}  // namespace

CompareStage::CompareStage(Session& session)
    : comparison_(session.comparison),
      view_(session.view),
      a_(new TensorView("a", tr("A"), view_)),
      b_(new TensorView("b", tr("B"), view_)),
      errors_(new TensorView("error-map", tr("Error map"), view_)),
      last_used_(&errors_->canvas()),
      grid_(make_layout<QGridLayout>(nullptr, {}, 1)),
      mode_(new Segments({tr("Side by side"), tr("Wipe"), tr("Flicker")})),
      metric_(new Segments({tr("Absolute"), tr("Relative"), tr("ULP")})),
      wipe_(new QSlider(Qt::Horizontal)) {
  auto* column = make_layout<QVBoxLayout>(this);
  column->addLayout(make_bar());
  column->addLayout(grid_, 1);
  for (TensorView* view : views()) {
    Canvas& canvas = view->canvas();
    view->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    canvas.add_layer(new MismatchLayer(canvas, comparison_));
    connect(&canvas, &Canvas::view_changed, this, [this, view] { link(*view); });
    connect(&canvas, &Canvas::focused, this, [this, &canvas] { last_used_ = &canvas; });
  }
  b_->installEventFilter(this);
  flicker_.setInterval(450);
  connect(&flicker_, &QTimer::timeout, this, [this] {
    flicker_shows_b_ = !flicker_shows_b_;
    uncover();
  });

  connect(&comparison_, &Comparison::opened, this, [this] {
    std::erase_if(view_.choices, [](const auto& entry) { return entry.first.startsWith("compared"); });
  });
  connect(&session.document, &Document::replaced, this, &CompareStage::arrange);
  connect(&comparison_, &Comparison::changed, this, &CompareStage::refresh);
  connect(&comparison_, &Comparison::jumped, this, &CompareStage::reveal_focus);
  arrange();
}

QLayout* CompareStage::make_bar() {
  auto* close = new QPushButton(tr("Close"));
  describe(mode_, tr("Comparison view"));
  describe(metric_, tr("Error"));
  describe(wipe_, tr("Wipe position"), tr("A is left of the edge, and B right of it."));
  describe(close, tr("Close comparison"));

  wipe_->setMaximum(kWipeSteps);
  wipe_->setSingleStep(kWipeSteps / 50);
  connect(mode_, &Segments::chosen, this, [this](int index) {
    view_.comparison_mode = static_cast<Mode>(index);
    arrange();
  });
  connect(metric_, &Segments::chosen, this,
          [this](int index) { comparison_.set_metric(static_cast<Metric>(index)); });
  connect(wipe_, &QSlider::valueChanged, this, [this](int position) {
    view_.wipe = static_cast<double>(position) / kWipeSteps;
    uncover();
  });
  connect(close, &QPushButton::clicked, &comparison_, &Comparison::close);
  auto* bar = make_layout<QHBoxLayout>(nullptr, {14, 6, 8, 6}, 12);
  bar->addWidget(mode_);
  bar->addWidget(wipe_, 10);
  bar->addStretch(1);
  bar->addWidget(metric_);
  bar->addWidget(close);
  return bar;
}

// For a wipe or a flicker, B lies on top of A and a mask lets A through.
void CompareStage::arrange() {
  const bool apart = mode() == Mode::side_by_side;
  mode_->set_current(static_cast<int>(mode()));
  wipe_->setValue(qRound(view_.wipe * kWipeSteps));
  for (TensorView* view : views()) grid_->removeWidget(view);
  grid_->addWidget(a_, 0, 0);
  grid_->addWidget(b_, 0, apart ? 1 : 0);
  grid_->addWidget(errors_, 0, 2);
  for (int column = 0; column < 3; ++column) grid_->setColumnStretch(column, apart || column != 1 ? 1 : 0);
  b_->raise();
  // Qt skips the updates of what an opaque widget covers, even where its parent's mask uncovers it.
  b_->canvas().setAttribute(Qt::WA_OpaquePaintEvent, apart);
  wipe_->setVisible(mode() == Mode::wipe);
  refresh();
  uncover();
}

void CompareStage::uncover() {
  if (mode() == Mode::side_by_side || (mode() == Mode::flicker && flicker_shows_b_)) return b_->clearMask();
  const QRect canvas = b_->canvas().geometry();
  const int edge = canvas.width() * wipe_->value() / kWipeSteps;
  // An empty mask would mean no mask.
  const QRegion outside(-1, -1, 1, 1);
  b_->setMask(mode() == Mode::wipe ? outside + canvas.adjusted(edge, 0, 0, 0) : outside);
}

bool CompareStage::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize || event->type() == QEvent::LayoutRequest)
    QTimer::singleShot(0, this, &CompareStage::uncover);
  return false;
}

void CompareStage::refresh() {
  const bool flickers = comparison_.is_open() && mode() == Mode::flicker;
  if (flickers != flicker_.isActive()) flickers ? flicker_.start() : flicker_.stop();
  metric_->set_current(static_cast<int>(comparison_.metric()));
  const std::optional<Contrast>& contrast = comparison_.contrast();
  for (TensorView* view : views()) view->set_stale(comparison_.is_stale());
  if (!contrast) {
    for (TensorView* view : views()) {
      view->set_title({}, {});
      view->show_message({});
    }
    const QString& failure = comparison_.failure();
    return errors_->show_message(failure.isEmpty() ? tr("Comparing…") : failure, !failure.isEmpty());
  }
  const Pair& pair = contrast->pair;
  const auto detail = [](const Operand& side) {
    return side.label + "   " + qs(spec_text(side.tensor.spec()));
  };
  a_->set_title(mode() == Mode::wipe ? tr("A | B") : tr("A"),
                mode() == Mode::wipe ? pair.a.label + "  |  " + pair.b.label : detail(pair.a));
  b_->set_title(tr("B"), detail(pair.b));
  errors_->set_title(
      tr("Error"), tr("mismatches: %1")
                       .arg(contrast->errors ? QString::number(contrast->difference.mismatches) : tr("all")));

  const QScopedValueRollback together(linking_, true);

  const std::optional<Arrangement> shared =
      contrast->errors ? std::optional(opaque_arrangement(pair.a.tensor.spec())) : std::nullopt;
  const Spec& spec = pair.a.tensor.spec();
  const int channel_axis = shared ? shared->axis_with(AxisRole::channels) : -1;
  const Colouring fitted =
      fitted_colouring(spec, contrast->values, channel_axis < 0 ? 1 : spec.shape[channel_axis]);
  const Colouring colouring =
      spec.dtype == pair.b.tensor.dtype() ? natural_colouring(spec).value_or(fitted) : fitted;
  a_->show_subject(
      {.key = "compared A", .tensor = pair.a.tensor, .colouring = colouring, .arrangement = shared});
  b_->show_subject(
      {.key = "compared B", .tensor = pair.b.tensor, .colouring = colouring, .arrangement = shared});
  if (!contrast->errors) return errors_->show_message(qs(contrast->summary[0]), true);
  const double largest = contrast->histogram.hi;
  errors_->show_subject({.key = "compared errors",
                         .tensor = contrast->errors,
                         .colouring = Colouring{ColourMap::viridis, 0, largest > 0 ? largest : 1},
                         .arrangement = shared,
                         .keeps_peaks = true});
}

void CompareStage::link(TensorView& leader) {
  if (linking_) return;
  const QScopedValueRollback together(linking_, true);
  for (TensorView* view : views()) {
    if (view != &leader) view->follow(leader, view != errors_ && &leader != errors_);
  }
}

void CompareStage::reveal_focus() {
  const std::optional<Contrast>& contrast = comparison_.contrast();
  if (!contrast || comparison_.focus() < 0) return;
  const Box element = Box::of_element(unflatten(contrast->errors.dims(), comparison_.focus()));
  errors_->reveal(element);
  Canvas& canvas = errors_->canvas();
  if (canvas.plane().dims() != contrast->errors.dims()) return;
  const std::vector<CellBlock> blocks = canvas.plane().blocks_of(element, canvas.plane().all());
  constexpr double kReadableScale = 16;
  if (blocks.empty() || (canvas.is_fitted() && canvas.camera().scale >= kReadableScale)) return;
  const double scale = std::max(canvas.camera().scale, kReadableScale);
  const QPointF middle(static_cast<double>(blocks[0].columns.start) + 0.5,
                       static_cast<double>(blocks[0].rows.start) + 0.5);
  canvas.set_camera(Camera{scale, QRectF(canvas.rect()).center() - middle * scale});
}

}  // namespace fovea::ui
