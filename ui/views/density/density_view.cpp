#include "ui/views/density/density_view.h"

#include <QBoxLayout>

#include "ui/views/density/seed_panel.h"

namespace fovea::ui {
namespace {

class DensityView final : public OfferView {
 public:
  DensityView(Session& session, const StageParts& stage) : panel_(new SeedPanel(session)) {
    stage.input_column->addWidget(panel_);
  }

  void begin(const Step* step) override { panel_->setVisible(step && step->op->offer<DensityOffer>()); }

 private:
  SeedPanel* panel_;
};

}  // namespace

OfferView* make_density_view(Session& session, const StageParts& stage) {
  return new DensityView(session, stage);
}

}  // namespace fovea::ui
