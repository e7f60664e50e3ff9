#include "ui/views/overlay/overlay_view.h"

#include <QBoxLayout>

#include "core/base/update.h"
#include "core/render/overlay.h"
#include "core/render/ranges.h"
#include "ui/document/companions.h"
#include "ui/tools/image_tiles.h"
#include "ui/views/overlay/overlay_panel.h"

namespace fovea::ui {
namespace {

// One channel at a time, since a colour map colours only one.
Arrangement map_arrangement(const Spec& spec) {
  const Dims& dims = spec.shape.dims();
  const bool has_channels_last =
      dims.size() > 2 &&
      (spec.axes == ImageAxes::unknown ? dims.back() == 1 : spec.axes != ImageAxes::channels_first);
  Arrangement arrangement = image_arrangement(spec, has_channels_last ? "hwc" : "hw");
  std::ranges::replace(arrangement.roles, AxisRole::channels, AxisRole::slider);
  return arrangement;
}

Picture first_image_of(const Tensor& images, const Context& context) {
  Arrangement arrangement = guess_arrangement(images.spec());
  std::ranges::replace(arrangement.roles, AxisRole::grid, AxisRole::slider);
  const Plane plane(images.dims(), arrangement);
  Colouring colouring = measured_colouring(images, plane, RangeRule::bulk, context);
  // The map needs the colours for itself.
  colouring.map = ColourMap::grey;
  return {.tensor = images, .plane = plane, .colouring = colouring};
}

class OverlayView final : public OfferView {
 public:
  OverlayView(Session& session, const StageParts& stage)
      : session_(session), output_(stage.output->canvas()) {
    connect(&job_, &Job::failed, this, [this](const QString& message) { failure_ = message; });
  }

  void begin(const Step* /*step*/) override {
    const NodeId under = overlay() ? images_behind(session_, session_.document.current()) : 0;
    if (update_changes(held_, under))
      QTimer::singleShot(0, this, [this] { session_.results.hold(this, {held_}); });
    const Tensor images = session_.results.tensor_of(under);
    if (!update_changes(requested_, images)) return;
    failure_.clear();
    if (images.size() == 0) {
      images_ = {};
      return job_.cancel();
    }
    job_.start(std::bind_front(first_image_of, images), [this](const Picture& picture) {
      images_ = picture;
      emit changed();
    });
  }

  void change_shown(PaneContent& content) override {
    Subject& subject = content.subject;
    if (!overlay() || !images_.tensor || subject.tensor.rank() < 2 || subject.tensor.size() == 0) return;
    const Index images = images_in(images_.tensor.spec());
    const bool has_one_each = images > 1 && subject.tensor.rank() > 2 && subject.tensor.dims()[0] == images;
    const Backdrop wanted{images_, has_one_each ? subject.tensor.size() / images : 0, overlay()->opacity,
                          overlay()->is_smooth};
    if (!backdrop_ || *backdrop_ != wanted) backdrop_ = std::make_shared<Backdrop>(wanted);
    subject.key += " overlay";
    subject.backdrop = backdrop_;
    subject.colouring.reset();
    if (!subject.arrangement || subject.arrangement->axis_with(AxisRole::channels) >= 0)
      subject.arrangement = map_arrangement(subject.tensor.spec());
    content.detail += tr("   over %1").arg(qs(session_.document.workspace().label(held_)));
  }

  void add_panels(QBoxLayout& column) override {
    auto* panel = new OverlayPanel(session_, output_);
    connect(panel, &OverlayPanel::changed, this, &OfferView::changed);
    column.addWidget(panel);
  }

  QString failure() const override { return failure_; }

 private:
  const Overlay* overlay() const {
    const auto found = session_.view.overlays.find(session_.document.current());
    return found == session_.view.overlays.end() ? nullptr : &found->second;
  }

  Session& session_;
  Canvas& output_;
  NodeId held_ = 0;
  Tensor requested_;
  Picture images_;
  std::shared_ptr<const Backdrop> backdrop_;
  QString failure_;
  Job job_;
};

}  // namespace

OfferView* make_overlay_view(Session& session, const StageParts& stage) {
  return new OverlayView(session, stage);
}

}  // namespace fovea::ui
