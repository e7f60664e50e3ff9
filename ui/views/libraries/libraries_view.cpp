#include "ui/views/libraries/libraries_view.h"

#include "core/analysis/library_sheet.h"
#include "core/base/update.h"
#include "core/engine/new_step.h"
#include "core/offers/libraries.h"
#include "ui/tools/sheet_labels.h"
#include "ui/tools/view_switch.h"

namespace fovea::ui {
namespace {

class LibrariesView final : public OfferView {
 public:
  LibrariesView(Session& session, const StageParts& stage)
      : session_(session),
        switch_(make_view_switch(session, tr("Every library"), [this] { emit changed(); })),
        names_(add_labels(stage.inputs[0]->canvas())),
        differences_(add_labels(stage.output->canvas())) {
    stage.inputs[0]->add_to_header(switch_);
    connect(&job_, &Job::settled, this, &OfferView::changed);
    connect(&job_, &Job::failed, this, [this](const QString& message) {
      sheet_.reset();
      failure_ = message;
    });
  }

  void begin(const Step* step) override {
    const bool is_offered = step && step->op->offer<LibrariesOffer>();
    shows_sheet_ = is_offered && session_.view.of(step->id).special == true;
    switch_->setVisible(is_offered);
    switch_->set_current(shows_sheet_ ? 1 : 0);
    if (update_changes(step_, shows_sheet_ ? step->id : 0)) sheet_.reset();
    const StepResult* result = shows_sheet_ ? session_.results.current() : nullptr;
    if (result && !session_.results.is_fresh(step_) && sheet_) return;
    if (!update_changes(compared_,
                        {result ? result->output : Tensor(), result ? step->arguments : Arguments()}))
      return;
    failure_.clear();
    if (!result || result->output.size() == 0) {
      sheet_.reset();
      return job_.cancel();
    }
    job_.start(
        [call = result->call, given = step->arguments,
         backend = &session_.results.backend()](Context context) {
          context.backend = backend;
          return compare_libraries(call, given, context);
        },
        [this](const LibrarySheet& sheet) { take(sheet); });
  }

  void change_input(int /*input*/, PaneContent& content) override {
    if (!shows_sheet_) return;
    const std::optional<Colouring> colouring = natural_colouring(content.subject.tensor.spec());
    show_sheet(content, tr("Every library"), "libraries", sheet_ ? sheet_->results : Tensor());
    content.subject.colouring = colouring;
    if (!sheet_) return;
    content.detail = sheet_->groups.size() == 1 ? tr("all agree exactly")
                                                : tr("%1 different results").arg(sheet_->groups.size());
    content.subject.arrangement = sheet_arrangement(sheet_->results.spec());
  }

  void change_output(const StepResult& /*result*/, PaneContent& content) override {
    if (!shows_sheet_) return;
    show_sheet(content, tr("Difference"), "library differences", sheet_ ? sheet_->differences : Tensor());
    if (!sheet_) return;
    content.detail = tr("from %1").arg(qs(sheet_->groups[0].libraries[0]));
    content.subject.arrangement = image_arrangement(sheet_->differences.spec(), "hw");
    content.subject.map = ColourMap::viridis;
    content.subject.keeps_peaks = true;
  }

  QString failure() const override { return failure_; }

 private:
  // Only the groups lie side by side.
  static Arrangement sheet_arrangement(const Spec& spec) {
    Arrangement arrangement = image_arrangement(spec, spec.axes == ImageAxes::channels_first ? "chw" : "hwc");
    std::replace(arrangement.roles.begin() + 1, arrangement.roles.end(), AxisRole::grid, AxisRole::slider);
    if (spec.shape[0] > 1) arrangement.roles[0] = AxisRole::grid;
    return arrangement;
  }

  SheetLabels* add_labels(Canvas& canvas) {
    auto* labels = new SheetLabels(canvas, [this](Index group) { choose(group); });
    canvas.add_layer(labels);
    return labels;
  }

  void show_sheet(PaneContent& content, const QString& title, const char* key, const Tensor& sheet) const {
    content = {.pane = content.pane,
               .title = title,
               .subject = {QString("%1 %2").arg(step_).arg(key), sheet},
               .message = failure_,
               .is_error = true,
               .is_stale = job_.busy() || !session_.results.is_fresh(step_),
               .is_pickable = false,
               .numbers_tiles = false};
  }

  void take(const LibrarySheet& sheet) {
    sheet_ = sheet;
    QStringList names;
    QStringList differences;
    for (const LibraryGroup& group : sheet.groups) {
      names << qs(join(group.labels, ", "));
      differences
          << (differences.isEmpty()
                  ? names.last()
                  : QString("%1: %2").arg(qs(group.libraries[0])).arg(group.largest_difference, 0, 'g', 3));
    }
    names_->show(sheet.results, names);
    differences_->show(sheet.differences, differences);
    emit changed();
  }

  void choose(Index group) {
    Document& document = session_.document;
    const Step& step = *document.current_step();
    const std::string& parameter = step.op->offer<LibrariesOffer>()->parameter;
    document.replace_step(tr("Change %1").arg(qs(parameter)),
                          with_argument(document.workspace(), step, parameter,
                                        sheet_.value().groups[group].libraries[0], {}, false));
  }

  Session& session_;
  Segments* switch_;
  SheetLabels* names_;
  SheetLabels* differences_;
  bool shows_sheet_ = false;
  NodeId step_ = 0;
  std::pair<Tensor, Arguments> compared_;
  std::optional<LibrarySheet> sheet_;
  QString failure_;
  Job job_{tr("Comparing libraries")};
};

}  // namespace

OfferView* make_libraries_view(Session& session, const StageParts& stage) {
  return new LibrariesView(session, stage);
}

}  // namespace fovea::ui
