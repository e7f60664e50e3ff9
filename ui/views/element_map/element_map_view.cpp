#include "ui/views/element_map/element_map_view.h"

#include <QBoxLayout>

#include "ui/canvas/cell_numbers.h"
#include "ui/tools/view_switch.h"
#include "ui/views/element_map/element_maps.h"
#include "ui/views/element_map/moves_panel.h"

namespace fovea::ui {
namespace {

// Positions are no colours, so channels go side by side.
void show_positions(const Tensor& positions, const Tensor& marks, Subject& subject) {
  Arrangement arrangement = guess_arrangement(positions.spec());
  if (const int axis = arrangement.axis_with(AxisRole::channels); axis >= 0)
    arrangement.assign(positions.dims(), axis,
                       positions.dims()[axis] > 1 ? AxisRole::grid : AxisRole::slider);
  subject = {subject.key + " map", positions, marks, subject.colouring, arrangement, ColourMap::viridis};
}

class ElementMapView final : public OfferView {
 public:
  ElementMapView(Session& session, const StageParts& stage)
      : session_(session),
        maps_(session.document),
        input_(stage.inputs[0]->canvas()),
        switch_(make_view_switch(session, tr("Element map"), [this] { emit changed(); })) {
    stage.inputs[0]->add_to_header(switch_);
    connect(&maps_, &ElementMaps::changed, this, &OfferView::changed);
  }

  void begin(const Step* step) override {
    is_offered_ = step && step->op->offer<MovesOffer>();
    shows_map_ = is_offered_ && session_.view.of(step->id).special.value_or(
                                    std::holds_alternative<Pattern>(step->inputs[0]));
    switch_->setVisible(is_offered_);
    switch_->set_current(shows_map_ ? 1 : 0);
  }

  void change_input(int input, PaneContent& content) override {
    if (shown_map() && input == 0)
      show_positions(shown_map()->input, shown_map()->input_marks, content.subject);
  }

  void change_output(const StepResult& /*result*/, PaneContent& content) override {
    // Moved values keep their colours, so that input and output can be compared by eye.
    if (is_offered_ && input_.picture().tensor) content.subject.colouring = input_.picture().colouring;
    if (!shown_map()) return;
    content.is_stale |= !maps_.is_fresh();
    show_positions(shown_map()->output, shown_map()->output_marks, content.subject);
  }

  void add_panels(QBoxLayout& column) override { column.addWidget(new MovesPanel(session_, maps_)); }

  QStringList remarks() const override {
    const ElementMap* map = maps_.current();
    if (!map || map->dropped + map->repeated + map->spilled == 0) return {};
    const auto remark = [](Index count, const char* word, Mark mark) {
      return QString("%1 %2 (%3)").arg(count).arg(word, symbol_of(mark));
    };
    return {remark(map->dropped, "dropped", Mark::dropped), remark(map->repeated, "repeated", Mark::repeated),
            remark(map->spilled, "spilled", Mark::spilled)};
  }

  QString failure() const override { return maps_.failure(); }

 private:
  const ElementMap* shown_map() const { return shows_map_ ? maps_.current() : nullptr; }

  Session& session_;
  ElementMaps maps_;
  const Canvas& input_;
  Segments* switch_;
  bool is_offered_ = false;
  bool shows_map_ = false;
};

}  // namespace

OfferView* make_element_map_view(Session& session, const StageParts& stage) {
  return new ElementMapView(session, stage);
}

}  // namespace fovea::ui
