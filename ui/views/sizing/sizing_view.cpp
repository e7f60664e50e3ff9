#include "ui/views/sizing/sizing_view.h"

#include <QBoxLayout>
#include <QCheckBox>

#include "core/offers/sizing.h"
#include "ui/views/sizing/size_tool.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/value_edit.h"

namespace fovea::ui {
namespace {

class SizingView final : public OfferView {
 public:
  SizingView(Session& session, const StageParts& stage)
      : document_(session.document), tool_(new SizeTool(stage.output->canvas(), session)) {
    stage.output->canvas().add_layer(tool_);
  }

  void begin(const Step* /*step*/) override {
    if (!panel_) return;
    const Signature* signature = document_.current_signature();
    const auto* offer = signature ? signature->op->offer<SizingOffer>() : nullptr;
    panel_->setVisible(offer != nullptr);
    if (!offer) return;
    const Dims size = signature->op->param_named(offer->parameter)
                          ->parse_integers(signature->arguments()[offer->parameter], Unknowns::refused);
    const Index shorter = std::min(size[0], size[1]);
    // Blank while the size has another aspect.
    side_->show_value(size_with_shorter_side(offer->source(*signature), shorter) ==
                              std::array{size[0], size[1]}
                          ? QString::number(shorter)
                          : "");
  }

  // The corner is dragged in the output's own cells, which must not be stretched.
  void change_output(const StepResult& result, PaneContent& content) override {
    if (result.call.op->offer<SizingOffer>() && !content.subject.arrangement)
      content.subject.arrangement = guess_arrangement(result.output.spec());
  }

  void add_panels(QBoxLayout& column) override {
    panel_ = new QWidget;
    side_ = new ValueEdit(ValueEdit::Stepping::integer);
    describe(side_, tr("Shorter side"),
             tr("Sets the size with the input's aspect. The longer side is cut to a whole number, as "
                "torchvision does."));
    auto* aspect = new QCheckBox(tr("keep the aspect when dragging"));
    aspect->setChecked(true);
    describe(aspect, tr("Keep the aspect"),
             tr("Drag the output's corner to set the size. Shift does the other."));
    error_ = make_note("error");
    describe(error_, tr("Size error"));

    auto* rows = make_layout<QVBoxLayout>(panel_, {14, 12, 14, 0}, 6);
    rows->addWidget(make_heading(tr("Size")));
    rows->addLayout(make_labelled_row(tr("shorter side"), side_));
    rows->addWidget(error_);
    rows->addWidget(aspect);
    connect(side_, &ValueEdit::entered, this, &SizingView::enter_side);
    connect(aspect, &QCheckBox::toggled, tool_, &SizeTool::set_keeps_aspect);
    connect(&document_, &Document::changed, error_, [this] { set_note(error_, {}); });
    gesture_ = document_.new_gesture();
    column.addWidget(panel_);
    begin(document_.current_step());
  }

 private:
  void enter_side(const QString& text) {
    const Signature* signature = document_.current_signature();
    if (!signature || !signature->op->offer<SizingOffer>() || text.trimmed().isEmpty()) return;
    try {
      const Index side =
          Param{.name = "shorter side", .min = 1}.parse_integers(text.toStdString(), Unknowns::refused)[0];
      const std::optional<Error> error = set_output_size(
          document_, size_with_shorter_side(signature->op->offer<SizingOffer>()->source(*signature), side),
          gesture_);
      set_note(error_, error ? QString::fromUtf8(error->what()) : "");
    } catch (const Error& error) {
      set_note(error_, QString::fromUtf8(error.what()));
    }
  }

  Document& document_;
  SizeTool* tool_;
  QWidget* panel_ = nullptr;
  ValueEdit* side_ = nullptr;
  QLabel* error_ = nullptr;
  int gesture_ = -1;
};

}  // namespace

OfferView* make_sizing_view(Session& session, const StageParts& stage) {
  return new SizingView(session, stage);
}

}  // namespace fovea::ui
