#include "ui/views/density/seed_panel.h"

#include "core/base/update.h"
#include "ui/imaging/qt_images.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

constexpr int kNeighboursEachSide = 2;
constexpr QSize kNeighbourSize{56, 56};

constexpr Index kNeighbourCells = 28;

// The same op on the first rows of the field, which are the first numbers of the stream. There are more than
// are shown, since PyTorch draws a tensor's last 16 values apart.
Arguments first_rows(const Call& call) {
  constexpr Index kMostRows = kNeighbourCells + 16;
  constexpr Index kLongestRow = 4096;
  const Dims& dims = call.output.shape.dims();
  const Index width = dims.empty() ? 1 : std::min(dims.back(), kLongestRow);
  const Index rows =
      dims.size() < 2 || width < dims.back() ? 1 : std::min(kMostRows, element_count(dims) / width);
  Arguments arguments = call.arguments();
  arguments[call.op->param_of(ParamKind::dims)->name] = fmt::format("{},{}", rows, width);
  return arguments;
}

// Empty where the generator takes no such seed.
std::string neighbouring_seed(const Op& op, Arguments arguments, int offset) {
  const Param& param = *op.param_of(ParamKind::seed);
  std::string& text = arguments[param.name];
  Dims seed = param.parse_integers(text, Unknowns::refused);
  const std::uint64_t moved = static_cast<std::uint64_t>(seed.back()) + offset;
  const bool is_unsigned = seed.back() < 0 && text.find('-') == std::string::npos;
  seed.back() = static_cast<Index>(moved);
  text = is_unsigned ? std::to_string(moved) : param.integers_text(seed);
  try {
    make_call(op, {}, arguments);
  } catch (const Error&) {
    return {};
  }
  return text;
}

}  // namespace

SeedPanel::SeedPanel(Session& session)
    : session_(session), plot_(new Plot("distribution", tr("Distribution"))), moments_(make_label()) {
  setAttribute(Qt::WA_StyledBackground);
  setProperty("role", "stage");
  describe(moments_, tr("Moments"));
  moments_->setFont(fixed_font());
  moments_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  auto* strip = make_layout<QHBoxLayout>(nullptr, {}, 4);
  for (int i = -kNeighboursEachSide; i <= kNeighboursEachSide; ++i) {
    auto* button = strip_.emplace_back(new QToolButton);
    button->setIconSize(kNeighbourSize);
    button->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
    button->setStyleSheet("padding: 3px 0");
    button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    button->setCheckable(i == 0);
    describe(button, tr("Seed %1%2").arg(i < 0 ? "" : "+").arg(i),
             tr("The top left of the field under this seed. Click to use it."));
    connect(button, &QToolButton::clicked, this, [this, button] {
      button->setChecked(true);
      Step step = *session_.document.current_step();
      step.arguments[step.op->param_of(ParamKind::seed)->name] = button->text().toStdString();
      session_.document.replace_step(tr("Change seed"), step);
    });
    strip->addWidget(button);
  }
  auto* column = make_layout<QVBoxLayout>(this, {14, 11, 14, 10}, 8);
  column->addWidget(make_heading(tr("Distribution")));
  column->addWidget(plot_, 1);
  column->addWidget(moments_);
  column->addLayout(strip);
  session.on_change(this, &SeedPanel::refresh);
}

SeedPanel::Study SeedPanel::study(const StepResult& result, QSize thumbnail, const Context& context) {
  const Call& call = result.call;
  const Density density = call.op->offer<DensityOffer>()->density(call);
  const int bins = result.output.size() < 2000 ? 20 : 80;
  Study study{density, statistics_of(result.output, context),
              histogram_of(result.output, density.lo, density.hi, bins, context)};
  if (result.output.size() == 0) return study;
  const Arguments own = first_rows(call);
  const Colouring colouring = fitted_colouring(result.output.spec(), {.lo = density.lo, .hi = density.hi}, 1);
  for (int i = -kNeighboursEachSide; i <= kNeighboursEachSide; ++i) {
    const std::string text = neighbouring_seed(*call.op, own, i);
    if (text.empty()) {
      study.neighbours.emplace_back();
      continue;
    }
    Arguments arguments = own;
    arguments[call.op->param_of(ParamKind::seed)->name] = text;
    const Tensor field = run(make_call(*call.op, {}, arguments), context);
    const Picture picture{.tensor = field,
                          .plane = Plane(field.dims(), image_arrangement(field.spec(), "hw")),
                          .colouring = colouring};
    const auto cells = static_cast<double>(std::min(std::ranges::max(field.dims()), kNeighbourCells));
    study.neighbours.push_back(
        {qs(text),
         render_image(picture, {thumbnail.width() / cells, 0, 0, thumbnail.width(), thumbnail.height()},
                      Sampling::nearest, context)});
  }
  return study;
}

void SeedPanel::refresh() {
  const StepResult* result = session_.results.current();
  const Tensor output = result && result->call.op->offer<DensityOffer>() ? result->output : Tensor();
  if (!update_changes(studied_, output)) return;
  if (!output) {
    job_.cancel();
    return present({});
  }
  job_.start(std::bind_front(&SeedPanel::study, *result, kNeighbourSize * devicePixelRatioF()),
             [this](const Study& done) { present(done); });
}

void SeedPanel::present(const Study& study) {
  for (std::size_t i = 0; i < strip_.size(); ++i) {
    strip_[i]->setVisible(i < study.neighbours.size() && !study.neighbours[i].seed.isEmpty());
    if (i >= study.neighbours.size()) continue;
    strip_[i]->setText(study.neighbours[i].seed);
    strip_[i]->setIcon(QPixmap::fromImage(study.neighbours[i].picture));
    strip_[i]->setChecked(true);
  }
  const Statistics& drawn = study.statistics;
  if (drawn.finite == 0) {
    moments_->clear();
    return plot_->set_data({});
  }
  const Density& density = study.density;
  const auto count = static_cast<double>(drawn.finite);
  const double bin_width = (density.hi - density.lo) / static_cast<double>(study.histogram.counts.size());
  const double margin = (density.hi - density.lo) / 25;
  plot_->set_data(
      {.series = {
           histogram_bars(tr("%1 draws").arg(drawn.finite), study.histogram, 1 / (count * bin_width)),
           sampled_curve(tr("theoretical density"), density.at, density.lo - margin, density.hi + margin)}});
  const auto fixed = [](double value) { return fmt::format("{:.5f}", value); };
  moments_->setText(
      qs(join(table_lines({{"", "drawn", "expected"},
                           {"mean", fixed(static_cast<double>(drawn.mean)), fixed(density.mean)},
                           {"deviation", fixed(drawn.deviation()), fixed(density.deviation)}}),
              "\n")));
}

}  // namespace fovea::ui
