#include "ui/views/attention/attention_view.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QSlider>

#include "core/base/update.h"
#include "core/offers/attention.h"
#include "core/tensor/layout.h"
#include "ui/document/companions.h"
#include "ui/tools/image_tiles.h"
#include "ui/views/attention/query_tool.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/segments.h"

namespace fovea::ui {
namespace {

class AttentionView final : public OfferView {
 public:
  AttentionView(Session& session, const StageParts& stage)
      : session_(session),
        output_(stage.output->canvas()),
        tool_(new QueryTool(
            stage.inputs[0]->canvas(), [this](Index patch) { point_at(patch); },
            [this](Index patch) { set_query(layout_.first_patch + patch); })) {
    stage.inputs[0]->canvas().add_layer(tool_);
    connect(&output_, &Canvas::view_changed, this, &AttentionView::show_share);
  }

  void begin(const Step* step) override {
    const Signature* signature = step ? session_.document.current_signature() : nullptr;
    offer_ = signature ? signature->op->offer<AttentionOffer>() : nullptr;
    if (update_changes(step_, offer_ ? step->id : 0)) pointed_ = -1;
    if (panel_) panel_->setVisible(offer_ != nullptr);
    tool_->show({});
    if (offer_) layout_ = offer_->layout(*signature);
    study();
    if (offer_ && panel_) refresh_panel(*signature);
  }

  bool favours_output() const override { return offer_ != nullptr; }

  // The weights say little to the eye, so the image that they are about takes their place.
  void change_input(int /*input*/, PaneContent& content) override {
    const NodeId id = offer_ && session_.view.overlays.contains(step_) ? images_behind(session_, step_) : 0;
    const Tensor images = session_.results.tensor_of(id);
    if (!images) return;
    Arrangement arrangement = guess_arrangement(images.spec());
    std::ranges::replace(arrangement.roles, AxisRole::grid, AxisRole::slider);
    content = {.pane = content.pane,
               .title = tr("Image"),
               .detail = qs(session_.document.workspace().label(id)),
               .subject = {.key = QString("%1 image %2").arg(step_).arg(id),
                           .tensor = images,
                           .arrangement = arrangement},
               .is_pickable = false};
    const Shape& maps = session_.document.current_signature()->output.shape;
    if (layout_.is_self)
      tool_->show({image_geometry(images.spec().shape, guess_layout(images.spec()).value()), maps[2], maps[3],
                   query() - layout_.first_patch});
  }

  void change_output(const StepResult& result, PaneContent& content) override {
    if (!offer_) return;
    const bool is_preview = pointed_ >= 0 && studied_.maps && studied_.maps.dims() == result.output.dims();
    if (is_preview) content.subject.tensor = studied_.maps;
    content.is_pickable = !is_preview;
    content.title = tr("Attention");
    content.detail = query_text();
    content.subject.axis_names = QStringList{tr("image"), tr("head")};
    content.subject.arrangement = {{AxisRole::slider, shows_sheet() ? AxisRole::grid : AxisRole::slider,
                                    AxisRole::rows, AxisRole::columns},
                                   Dims(4)};
    if (shows_sheet()) content.subject.key += " sheet";
  }

  QStringList remarks() const override {
    return share_text().isEmpty() ? QStringList() : QStringList{share_text()};
  }

  void add_panels(QBoxLayout& column) override {
    panel_ = new QWidget;
    layer_ = new QSlider(Qt::Horizontal);
    layer_->setPageStep(1);
    heads_ = new Segments({tr("Mean"), tr("One head"), tr("All heads")});
    share_ = make_note("muted");
    first_token_ = new QPushButton(tr("Back to the class token"));
    describe(layer_, tr("Layer"));
    describe(heads_, tr("Heads"));
    describe(share_, tr("Weight left out"));
    describe(first_token_, tr("Back to the class token"),
             tr("Point at a patch of the image to see its attention, and click to keep it."));
    auto* rows = make_layout<QVBoxLayout>(panel_, {14, 12, 14, 0}, 6);
    rows->addWidget(make_heading(tr("Attention")));
    rows->addLayout(make_labelled_row(tr("layer"), layer_));
    for (QWidget* part : std::initializer_list<QWidget*>{heads_, share_, first_token_}) rows->addWidget(part);
    connect(layer_, &QSlider::valueChanged, this,
            [this, gesture = session_.document.new_gesture()](int layer) {
              change({{offer_->layer_parameter, std::to_string(layer)}}, gesture);
            });
    connect(heads_, &Segments::chosen, this, [this](int option) {
      session_.view.steps[step_].special = option == 2;
      change(option == 0 ? offer_->mean_of_heads : offer_->each_head);
      emit changed();
    });
    connect(first_token_, &QPushButton::clicked, this, [this] { set_query(0); });
    column.addWidget(panel_);
    begin(session_.document.current_step());
  }

 private:
  Index query() const { return pointed_ >= 0 ? layout_.first_patch + pointed_ : layout_.query; }
  bool shows_sheet() const {
    return session_.view.of(step_).special.value_or(true) &&
           session_.document.current_signature()->output.shape[1] > 1;
  }

  QString query_text() const {
    const Index patch = query() - layout_.first_patch;
    const Index columns = session_.document.current_signature()->output.shape[3];
    if (!layout_.is_self || (patch < 0 && query() > 0)) return tr("of query %1").arg(query());
    return patch < 0 ? tr("of the class token")
                     : tr("of patch %1, %2").arg(patch / columns).arg(patch % columns);
  }

  QString share_text() const {
    const Plane& plane = output_.plane();
    if (!offer_ || !studied_.maps || plane.dims() != studied_.maps.dims()) return {};
    const Dims& at = plane.arrangement().position;
    const auto first = studied_.left_out.begin() + at[0] * plane.dims()[1] + at[1];
    const auto [least, most] = std::minmax_element(
        first, first + (plane.arrangement().roles[1] == AxisRole::grid ? plane.dims()[1] : 1));
    if (!(*most > 0)) return {};
    const auto percent = [](double share) { return QString::number(100 * share, 'f', 1) + "%"; };
    return tr("%1 of the weight goes to class and register tokens, which the map leaves out")
        .arg(*least == *most ? percent(*most) : tr("%1 to %2").arg(percent(*least), percent(*most)));
  }

  void show_share() {
    if (share_) set_note(share_, share_text());
  }

  void refresh_panel(const Signature& signature) {
    const QSignalBlocker silent(layer_);
    layer_->setMaximum(static_cast<int>(layout_.layers - 1));
    layer_->setValue(static_cast<int>(layout_.layer));
    layer_->setEnabled(layout_.layers > 1);
    heads_->setVisible(layout_.heads > 1);
    heads_->set_current(signature.output.shape[1] == 1 ? 0 : (shows_sheet() ? 2 : 1));
    first_token_->setVisible(layout_.is_self && layout_.first_patch > 0 && layout_.query > 0);
    show_share();
  }

  // Pointing only previews, so that it leaves the history alone.
  void study() {
    const StepResult* result =
        offer_ && session_.results.is_fresh(step_) ? session_.results.current() : nullptr;
    if (!offer_) {
      job_.cancel();
      studied_ = {};
      requested_ = {};
    }
    if (!result || result->output.size() == 0 || !update_changes(requested_, {result->output, query()}))
      return;
    job_.start(std::bind_front(offer_->attend, result->call, query()), [this](const QueryAttention& studied) {
      studied_ = studied;
      emit changed();
    });
  }

  void point_at(Index patch) {
    if (update_changes(pointed_, patch)) emit changed();
  }

  void set_query(Index query) { change({{offer_->query_parameter, std::to_string(query)}}); }

  void change(const Arguments& arguments, int gesture = -1) {
    Step step = *session_.document.current_step();
    for (const auto& [name, text] : arguments) step.arguments[name] = text;
    if (step != *session_.document.current_step())
      session_.document.replace_step(tr("Change %1").arg(qs(arguments.begin()->first)), step, gesture);
  }

  Session& session_;
  Canvas& output_;
  QueryTool* tool_;
  const AttentionOffer* offer_ = nullptr;
  NodeId step_ = 0;
  AttentionLayout layout_;
  Index pointed_ = -1;
  std::pair<Tensor, Index> requested_;
  QueryAttention studied_;
  QWidget* panel_ = nullptr;
  QSlider* layer_ = nullptr;
  Segments* heads_ = nullptr;
  QLabel* share_ = nullptr;
  QPushButton* first_token_ = nullptr;
  Job job_;
};

}  // namespace

OfferView* make_attention_view(Session& session, const StageParts& stage) {
  return new AttentionView(session, stage);
}

}  // namespace fovea::ui
