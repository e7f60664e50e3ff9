#include "ui/views/classes/classes_view.h"

#include <QBoxLayout>

#include "core/offers/classes.h"
#include "ui/tools/view_switch.h"
#include "ui/views/classes/class_bars.h"

namespace fovea::ui {
namespace {

class ClassesView final : public OfferView {
 public:
  ClassesView(Session& session, const StageParts& stage) : session_(session), bars_(new ClassBars(session)) {
    for (Segments*& each : switches_)
      each = make_view_switch(session, tr("Bars"), [this] { emit changed(); });
    stage.inputs[0]->add_to_header(switches_[0]);
    bars_->add_to_header(switches_[1]);
    stage.input_column->addWidget(bars_);
  }

  void begin(const Step* step) override {
    const bool is_offered = step && step->op->offer<ClassesOffer>();
    shows_bars_ = is_offered && session_.view.of(step->id).special.value_or(true);
    bars_->setVisible(shows_bars_);
    for (Segments* each : switches_) {
      each->setVisible(is_offered);
      each->set_current(shows_bars_ ? 1 : 0);
    }
  }

  bool replaces_inputs() const override { return shows_bars_; }

 private:
  Session& session_;
  ClassBars* bars_;
  std::array<Segments*, 2> switches_{};
  bool shows_bars_ = false;
};

}  // namespace

OfferView* make_classes_view(Session& session, const StageParts& stage) {
  return new ClassesView(session, stage);
}

}  // namespace fovea::ui
