#include "ui/views/element_map/moves_panel.h"

#include "core/base/update.h"
#include "core/ops/registry.h"
#include "core/tensor/difference.h"
#include "ui/canvas/cell_numbers.h"
#include "ui/imaging/qt_images.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {
namespace {

constexpr QSize kTripSize{72, 72};
constexpr std::array kCountedMarks = {Mark::dropped, Mark::repeated, Mark::spilled};

bool moves_nothing(const Signature& signature) {
  return signature.op->offer<MovesOffer>() && signature.spec(0).shape == signature.output.shape;
}

// The middle of the first image, magnified: shrinking it would blur away a wrong order within the blocks.
QImage close_up(const Tensor& tensor, double pixel_ratio, const Context& context) {
  constexpr double kMostCells = 36;
  Arrangement arrangement = guess_arrangement(tensor.spec());
  std::ranges::replace(arrangement.roles, AxisRole::grid, AxisRole::slider);
  const Plane plane(tensor.dims(), arrangement);
  const auto width = static_cast<double>(plane.across().length());
  const auto height = static_cast<double>(plane.down().length());
  const double cells = std::min(kMostCells, std::max(width, height));
  const QSize size = kTripSize * pixel_ratio;
  const Picture picture{
      .tensor = tensor,
      .plane = plane,
      .colouring = fitted_colouring(tensor.spec(), statistics_of(tensor, context), plane.channels())};
  QImage image = render_image(
      picture, {size.width() / cells, (width - cells) / 2, (height - cells) / 2, size.width(), size.height()},
      Sampling::nearest, context);
  image.setDevicePixelRatio(pixel_ratio);
  return image;
}

}  // namespace

MovesPanel::MovesPanel(Session& session, const ElementMaps& maps)
    : session_(session),
      maps_(maps),
      verdict_(make_note("muted")),
      ways_heading_(make_heading(tr("Back through"))),
      ways_(make_layout<QHBoxLayout>(nullptr, {}, 4)) {
  auto* column = make_layout<QVBoxLayout>(this, {14, 12, 14, 8}, 6);
  column->addWidget(make_heading(tr("Elements")));
  auto* grid = make_layout<QGridLayout>(nullptr, {}, 6);
  grid->setColumnStretch(1, 1);
  const QStringList names = {tr("dropped"), tr("repeated"), tr("spilled")};
  const QStringList tips = {
      tr("Input elements that no output element reads."), tr("Input elements that are read more than once."),
      tr("Output elements that read past the end of the free axis, into a later slice.")};
  for (int row = 0; row < names.size(); ++row) {
    QLabel* symbol = make_label(symbol_of(kCountedMarks[row]));
    symbol->setFixedSize(16, 16);
    symbol->setAlignment(Qt::AlignCenter);
    symbol->setStyleSheet(QString("color: black; border: 1px solid gray; background: %1")
                              .arg(QColor(colour_of(kCountedMarks[row])).name()));
    QLabel* name = make_label(names[row]);
    name->setToolTip(tips[row]);
    describe(counts_.emplace_back(make_label()), names[row], tips[row]);
    grid->addWidget(symbol, row, 0);
    grid->addWidget(name, row, 1);
    grid->addWidget(counts_.back(), row, 2, Qt::AlignRight);
  }
  column->addLayout(grid);
  column->addWidget(verdict_);
  column->addSpacing(6);
  column->addWidget(ways_heading_);
  column->addLayout(ways_);
  connect(&maps, &ElementMaps::changed, this, &MovesPanel::show_counts);
  session.on_change(this, &MovesPanel::try_ways_back);
  ways_heading_->hide();
  hide();
}

void MovesPanel::show_counts() {
  const Signature* signature = session_.document.current_signature();
  setVisible(signature && signature->op->offer<MovesOffer>());
  const ElementMap* map = maps_.is_fresh() ? maps_.current() : nullptr;
  const Dims counts = map ? Dims{map->dropped, map->repeated, map->spilled} : Dims();
  for (std::size_t i = 0; i < counts_.size(); ++i)
    counts_[i]->setText(map ? QString::number(counts[i]) : "…");
  if (!maps_.is_fresh()) return;
  if (signature && moves_nothing(*signature)) {
    return set_note(verdict_, tr("Nothing moves with these settings. If the input's extents allow no others, "
                                 "choose another input or a pattern."));
  }
  set_note(verdict_, counts == Dims{0, 0, 0} ? tr("Every element is used exactly once.") : maps_.failure());
}

void MovesPanel::try_ways_back() {
  const StepResult* result = session_.results.current();
  const auto* moves = result ? result->call.op->offer<MovesOffer>() : nullptr;
  const Tensor output = moves && moves->ways_back && result->output.size() > 0 && !moves_nothing(result->call)
                            ? result->output
                            : Tensor();
  if (!update_changes(tried_, output)) return;
  job_.cancel();
  if (!output) return show_trips({});
  job_.start(
      [call = result->call, output, pixel_ratio = devicePixelRatioF()](const Context& context) {
        std::vector<Trip> trips;
        for (const WayBack& way : call.op->offer<MovesOffer>()->ways_back(call)) {
          const Tensor back = run(make_call(op_named(way.op), {output}, way.arguments), context);
          trips.push_back({way, close_up(back, pixel_ratio, context),
                           compare(back, call.inputs[0], {}, context).mismatches});
        }
        return trips;
      },
      [this](const std::vector<Trip>& trips) { show_trips(trips); });
}

void MovesPanel::show_trips(const std::vector<Trip>& trips) {
  clear_layout(ways_);
  ways_heading_->setVisible(!trips.empty());
  for (const Trip& trip : trips) {
    auto* button = new QToolButton;
    const double share = static_cast<double>(trip.misplaced) / static_cast<double>(tried_.size());
    button->setText(
        qs(trip.way.label) + "\n" +
        (trip.misplaced == 0 ? tr("✓ same") : tr("✗ %1% off").arg(std::max(1, qRound(100 * share)))));
    button->setIcon(QPixmap::fromImage(trip.picture));
    button->setIconSize(kTripSize);
    button->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
    button->setStyleSheet("padding: 3px 0");
    describe(button, tr("Back through %1").arg(qs(trip.way.label)),
             tr("%1 elements differ from this step's input after %2. Click to add it as a step.")
                 .arg(trip.misplaced)
                 .arg(qs(trip.way.op)));
    connect(button, &QToolButton::clicked, this, [this, way = trip.way] {
      session_.document.add_step(
          {.op = &op_named(way.op), .arguments = way.arguments, .inputs = {session_.document.current()}});
    });
    ways_->addWidget(button);
  }
}

}  // namespace fovea::ui
