#include "ui/views/generators/generators_view.h"

#include <QPainter>

#include "core/analysis/draw_sheets.h"
#include "core/base/update.h"
#include "core/engine/new_step.h"
#include "core/offers/density.h"
#include "ui/tools/sheet_labels.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/segments.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

constexpr double kRoomUnderTile = 0.5;

/// Puts each tile's histogram under its name.
class HistogramLabels final : public SheetLabels {
 public:
  using SheetLabels::SheetLabels;

  std::vector<Histogram> histograms;

  double room_under_tiles(const QFont& font, double width) const override {
    return SheetLabels::room_under_tiles(font, width) +
           (is_shown() && !histograms.empty() ? 0.3 * width + 8 : 0);
  }

  QRectF reach() const override {
    if (!is_shown() || histograms.empty()) return {};
    const Plane& plane = canvas_.plane();
    return {0, 0, static_cast<double>(plane.across().length()),
            static_cast<double>(plane.down().length()) + 0.8 * static_cast<double>(plane.down().gap)};
  }

 private:
  void paint_label(QPainter& painter, const QRectF& tile, Index number) const override {
    SheetLabels::paint_label(painter, tile, number);
    const double top = tile.bottom() + painter.fontMetrics().height() + 3;
    const double bottom =
        tile.bottom() + 0.8 * static_cast<double>(canvas_.plane().down().gap) * canvas_.camera().scale;
    if (histograms.empty() || bottom - top < 8) return;
    const Dims& counts = histograms[number].counts;
    const double width = tile.width() / static_cast<double>(counts.size());
    const double unit = (bottom - top) / static_cast<double>(std::max<Index>(1, std::ranges::max(counts)));
    for (double left = tile.left(); const Index count : counts) {
      const double height = unit * static_cast<double>(count);
      painter.fillRect(QRectF(left, bottom - height, width, height), theme().accent);
      left += width;
    }
  }
};

class GeneratorsView final : public OfferView {
 public:
  GeneratorsView(Session& session, const StageParts& stage)
      : session_(session),
        switch_(new Segments({tr("Values"), tr("Every framework"), tr("What changes?")})),
        labels_(new HistogramLabels(stage.output->canvas(), [this](Index tile) { choose(tile); })) {
    describe(switch_, tr("Draws view"),
             tr("The same seed in each framework, or which elements stay when the shape, the type or the "
                "card changes. Click a tile to take it."));
    stage.output->add_to_header(switch_);
    stage.output->canvas().add_layer(labels_);
    connect(switch_, &Segments::chosen, this, [this](int option) {
      StepView& view = session_.view.steps[session_.document.current()];
      view.special = option > 0;
      view.shows_changes = option == kChanges;
      emit changed();
    });
    connect(&job_, &Job::settled, this, &OfferView::changed);
    connect(&job_, &Job::failed, this, [this](const QString& message) {
      sheet_ = {};
      failure_ = message;
    });
  }

  void begin(const Step* step) override {
    const bool is_offered = step && step->op->offer<GeneratorsOffer>();
    const StepView view = session_.view.of(step ? step->id : 0);
    const Mode mode =
        !is_offered || view.special != true ? kValues : (view.shows_changes ? kChanges : kFrameworks);
    switch_->setVisible(is_offered);
    switch_->set_current(mode);
    if (update_changes(mode_, mode)) sheet_ = {};
    const StepResult* result = mode == kValues ? nullptr : session_.results.current();
    if (!update_changes(studied_, {result ? result->output : Tensor(), mode})) return;
    failure_.clear();
    if (!result || result->output.size() == 0) {
      sheet_ = {};
      return job_.cancel();
    }
    job_.start(
        std::bind_front(mode == kChanges ? what_changes_the_draws : draws_in_every_framework, result->call),
        [this](const DrawSheet& sheet) { take(sheet); });
  }

  bool favours_output() const override { return mode_ != kValues; }

  void change_output(const StepResult& result, PaneContent& content) override {
    if (mode_ == kValues) return;
    const bool shows_changes = mode_ == kChanges;
    content = {
        .pane = content.pane,
        .title = shows_changes ? tr("Changes") : tr("One seed"),
        .detail = shows_changes ? tr("yellow elements change") : tr("in every framework"),
        .subject = {QString(shows_changes ? "%1 changes" : "%1 frameworks").arg(session_.document.current()),
                    sheet_.tiles},
        .message = failure_,
        .is_error = true,
        .is_stale = content.is_stale || job_.busy(),
        .is_pickable = false,
        .numbers_tiles = false};
    if (!sheet_.tiles) return;
    const Density density = result.call.op->offer<DensityOffer>()->density(result.call);
    content.subject.arrangement = {{AxisRole::grid, AxisRole::rows, AxisRole::columns},
                                   Dims(3),
                                   0,
                                   shows_changes ? 0.25 : kRoomUnderTile};
    content.subject.colouring =
        shows_changes ? Colouring{ColourMap::viridis, 0, 1}
                      : fitted_colouring({}, {.lo = 0.75 * density.lo, .hi = std::min(density.hi, 3.0)}, 1);
    content.subject.keeps_peaks = shows_changes;
    if (!shows_changes)
      content.overhang = {0, 0.4 * kRoomUnderTile * static_cast<double>(sheet_.tiles.dims()[2])};
    if (!shows_changes) content.room.setBottom(48);
  }

  QString failure() const override { return failure_; }

 private:
  enum Mode { kValues, kFrameworks, kChanges };

  void take(const DrawSheet& sheet) {
    sheet_ = sheet;
    QStringList labels;
    for (const std::string& label : sheet.labels) labels << qs(label);
    labels_->histograms = sheet.histograms;
    labels_->show(sheet.tiles, labels);
    emit changed();
  }

  void choose(Index tile) {
    if (tile >= std::ssize(sheet_.variations)) return;
    Step step = *session_.document.current_step();
    step.arguments = sheet_.variations[tile].arguments;
    session_.document.replace_step(tr("Take %1").arg(qs(sheet_.variations[tile].label)), step);
  }

  Session& session_;
  Segments* switch_;
  HistogramLabels* labels_;
  Mode mode_ = kValues;
  std::pair<Tensor, Mode> studied_;
  DrawSheet sheet_;
  QString failure_;
  Job job_{tr("Drawing in each way")};
};

}  // namespace

OfferView* make_generators_view(Session& session, const StageParts& stage) {
  return new GeneratorsView(session, stage);
}

}  // namespace fovea::ui
