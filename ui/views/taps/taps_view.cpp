#include "ui/views/taps/taps_view.h"

#include <QBoxLayout>
#include <QCheckBox>

#include "core/base/update.h"
#include "ui/views/taps/taps_layer.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/plot.h"

namespace fovea::ui {
namespace {

PlotData weights_plot(const AxisSample& axis, const QString& unit) {
  PlotData data{.x_label = unit,
                .series = {{QObject::tr("weights"), Series::Style::bars, static_cast<double>(axis.first), 1,
                            axis.weights}},
                .whole_positions = true,
                .marker = QPointF(axis.position, 0)};
  if (axis.kernel)
    data.series.push_back(sampled_curve(QObject::tr("kernel"), axis.kernel, axis.position - axis.reach,
                                        axis.position + axis.reach));
  return data;
}

QString unread_text(const std::array<std::vector<bool>, 2>& read) {
  double share = 1;
  for (const std::vector<bool>& axis : read)
    share *=
        static_cast<double>(std::count(axis.begin(), axis.end(), true)) / static_cast<double>(axis.size());
  return share == 1 ? QObject::tr("Every pixel is read.")
                    : QObject::tr("%1% of the pixels are never read.")
                          .arg(std::clamp(qRound(100 - 100 * share), 1, 99));
}

class TapsView final : public OfferView {
 public:
  TapsView(Session& session, const StageParts& stage)
      : session_(session),
        input_(stage.inputs[0]->canvas()),
        layer_(new TapsLayer(input_)),
        plots_(new QWidget),
        down_(new Plot("weights-down", tr("Weights down"))),
        across_(new Plot("weights-across", tr("Weights across"))) {
    input_.add_bottom_layer(layer_);
    auto* row = make_layout<QHBoxLayout>(plots_, {6, 2, 6, 2});
    for (Plot* plot : {down_, across_}) row->addWidget(plot);
    plots_->setAttribute(Qt::WA_StyledBackground);
    plots_->setProperty("role", "stage");
    plots_->setMaximumHeight(150);
    stage.input_column->addWidget(plots_);
    connect(&session.picker, &Picker::changed, this, &TapsView::finish);
  }

  void begin(const Step* step) override {
    offer_ = step ? step->op->offer<TapsOffer>() : nullptr;
    shows_values_ = offer_ && session_.view.of(step->id).special != true;
    // Scattered samples leave the room to their footprints.
    plots_->setVisible(shows_values_ && offer_->read);
    if (!panel_) return;
    panel_->setVisible(shows_values_ && offer_->read);
    if (shows_values_) unread_->setChecked(session_.view.of(step->id).shows_unread);
  }

  void change_input(int input, PaneContent& content) override {
    const Signature* signature = session_.document.current_signature();
    const Spec& spec = content.subject.tensor.spec();
    if (!shows_values_ || !offer_->read || !signature || signature->spec(input).shape != spec.shape) return;
    if (const std::optional<ImageGeometry> images = offer_->images(*signature))
      content.subject.arrangement = images_arrangement(spec, *images);
  }

  // Resized values keep their colours, so that input and output can be compared by eye.
  void change_output(const StepResult& /*result*/, PaneContent& content) override {
    if (shows_values_ && input_.picture().tensor) content.subject.colouring = input_.picture().colouring;
  }

  void finish() override {
    const StepResult* result = shows_values_ ? session_.results.current() : nullptr;
    if (result && result->call.op->offer<TapsOffer>() != offer_) result = nullptr;
    const std::optional<Pick> pick = result ? session_.picker.pick() : std::nullopt;
    const bool shows_unread = session_.view.of(session_.document.current()).shows_unread;
    if (!update_changes(studied_, {result ? result->output : Tensor(), pick, shows_unread})) return;
    if (!result) {
      job_.cancel();
      return layer_->show({});
    }
    job_.start(
        [call = result->call, pick, &offer = *offer_](const Context&) {
          return TapsLayer::Content{
              offer.images(call),
              pick && pick->side == kOutput ? offer.sample(call, pick->index) : std::nullopt,
              offer.read ? offer.read(call) : std::array<std::vector<bool>, 2>(), offer.read != nullptr};
        },
        [this, shows_unread](const TapsLayer::Content& content) { present(content, shows_unread); });
  }

  void add_panels(QBoxLayout& column) override {
    panel_ = new QWidget;
    unread_ = new QCheckBox(tr("show unread pixels"));
    describe(unread_, tr("Show unread pixels"),
             tr("Veil the input pixels that no output pixel reads. Detail there is lost, or comes back as "
                "false patterns."));
    share_ = make_note("muted");
    describe(share_, tr("Unread share"));
    auto* rows = make_layout<QVBoxLayout>(panel_, {14, 12, 14, 0}, 6);
    for (QWidget* part : std::initializer_list<QWidget*>{make_heading(tr("Taps")), unread_, share_})
      rows->addWidget(part);
    connect(unread_, &QCheckBox::clicked, this, [this](bool on) {
      session_.view.steps[session_.document.current()].shows_unread = on;
      finish();
    });
    column.addWidget(panel_);
    begin(session_.document.current_step());
  }

 private:
  void present(TapsLayer::Content content, bool shows_unread) {
    if (share_ && content.is_exported) set_note(share_, unread_text(content.read));
    if (content.sample && content.is_exported) {
      down_->set_data(weights_plot(content.sample->down, tr("row")));
      across_->set_data(weights_plot(content.sample->across, tr("column")));
    }
    if (!shows_unread) content.read = {};
    layer_->show(std::move(content));
    if (session_.picker.is_hovering()) layer_->bring_sample_into_view();
  }

  Session& session_;
  Canvas& input_;
  TapsLayer* layer_;
  QWidget* plots_;
  Plot* down_;
  Plot* across_;
  QWidget* panel_ = nullptr;
  QCheckBox* unread_ = nullptr;
  QLabel* share_ = nullptr;
  const TapsOffer* offer_ = nullptr;
  bool shows_values_ = false;
  std::tuple<Tensor, std::optional<Pick>, bool> studied_;
  Job job_;
};

}  // namespace

OfferView* make_taps_view(Session& session, const StageParts& stage) { return new TapsView(session, stage); }

}  // namespace fovea::ui
