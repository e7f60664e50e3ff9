#include "ui/views/overlay/overlay_panel.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QSlider>

#include "core/analysis/peaks.h"
#include "core/offers/attention.h"
#include "core/op/run.h"
#include "core/placement/places.h"
#include "ui/document/companions.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/segments.h"

namespace fovea::ui {
namespace {

// One channel or a stack of them: not a photo, and not the features of many channels.
bool may_be_map(const Spec& spec) {
  constexpr Index kMostMaps = 256;
  const Dims sides = without_unit_axes(spec.shape.dims());
  if (spec.boxes || spec.table || sides.size() < 2 || sides.back() <= 4) return false;
  const Index maps = element_count({sides.begin(), sides.end() - 2});
  return maps <= kMostMaps && !(maps == 3 && spec.axes == ImageAxes::channels_first);
}

}  // namespace

OverlayPanel::OverlayPanel(Session& session, const Canvas& canvas)
    : session_(session),
      canvas_(canvas),
      images_(new QComboBox),
      looks_(new QWidget),
      opacity_(new QSlider(Qt::Horizontal)),
      sampling_(new Segments({tr("Blocky"), tr("Smooth")})),
      note_(make_note("error")) {
  describe(images_, tr("Lay over"), tr("Stretches this map over an image."));
  describe(opacity_, tr("Opacity"));
  describe(sampling_, tr("Overlay sampling"), tr("Each element as a block, or blended with its neighbours."));
  describe(note_, tr("Peaks error"));
  images_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  opacity_->setMaximum(100);
  auto* peaks = new QPushButton(tr("Glimpse at the peaks"));
  describe(peaks, peaks->text(),
           tr("Adds a glimpse step on the image, at up to five peaks of the map that is picked."));
  auto* looks = make_layout<QVBoxLayout>(looks_, {}, 6);
  looks->addLayout(make_labelled_row(tr("opacity"), opacity_));
  for (QWidget* part : std::initializer_list<QWidget*>{sampling_, peaks, note_}) looks->addWidget(part);
  auto* column = make_layout<QVBoxLayout>(this, {14, 12, 14, 0}, 6);
  column->addWidget(make_heading(tr("Overlay")));
  column->addLayout(make_labelled_row(tr("lay over"), images_));
  column->addWidget(looks_);

  const auto restyle = [this] {
    Overlay& overlay = session_.view.overlays[session_.document.current()];
    overlay.opacity = opacity_->value() / 100.0;
    overlay.is_smooth = sampling_->current() == 1;
    emit changed();
  };
  connect(images_, &QComboBox::activated, this, &OverlayPanel::choose_images);
  connect(opacity_, &QSlider::valueChanged, this, restyle);
  connect(sampling_, &Segments::chosen, this, restyle);
  connect(peaks, &QPushButton::clicked, this, &OverlayPanel::glimpse_at_peaks);
  connect(&session.document, &Document::changed, this, &OverlayPanel::refresh);
  connect(&session.document, &Document::replaced, &job_, &Job::cancel);
  hide();
}

void OverlayPanel::refresh() {
  const Document& document = session_.document;
  const Workspace& workspace = document.workspace();
  const auto overlay = session_.view.overlays.find(document.current());
  const NodeId chosen =
      overlay == session_.view.overlays.end() ? 0 : images_behind(session_, document.current());
  const Step* step = document.current_step();
  const std::optional<Spec> map = spec_of(workspace, document.plans(), document.current());
  const bool suits = chosen != 0 || (step && step->op->offer<AttentionOffer>()) ||
                     (map && may_be_map(*map) && !(step && step->op->offer<Placement>()));
  options_ = {0};
  QStringList names = {tr("nothing")};
  for (const NodeId id : suits ? workspace.nodes() : std::vector<NodeId>()) {
    const std::optional<Spec> spec = spec_of(workspace, document.plans(), id);
    if (id == document.current() || !spec || images_in(*spec) == 0) continue;
    options_.push_back(id);
    names << qs(workspace.label(id));
  }
  setVisible(options_.size() > 1);
  set_options(images_, names);
  images_->setCurrentIndex(static_cast<int>(std::ranges::find(options_, chosen) - options_.begin()));
  set_note(note_, {});
  looks_->setVisible(chosen != 0);
  if (chosen == 0) return;
  const QSignalBlocker silent(opacity_);
  opacity_->setValue(qRound(100 * overlay->second.opacity));
  sampling_->set_current(overlay->second.is_smooth ? 1 : 0);
}

void OverlayPanel::choose_images(int option) {
  if (option > 0) return lay_over_images(session_, session_.document.current(), options_[option]);
  session_.view.overlays.erase(session_.document.current());
  refresh();
  emit changed();
}

void OverlayPanel::glimpse_at_peaks() {
  constexpr Index kMostPeaks = 5;
  const Picture& picture = canvas_.picture();
  if (!picture.backdrop) return;
  const Plane& plane = picture.plane;
  Dims corner = plane.arrangement().position;
  const std::optional<Pick>& pick = session_.picker.pinned_pick();
  for (std::size_t axis = 0;
       pick && pick->side == kOutput && is_inside(plane.dims(), pick->index) && axis < corner.size();
       ++axis) {
    if (plane.arrangement().roles[axis] == AxisRole::grid) corner[axis] = pick->index[axis];
  }
  job_.start(std::bind_front(find_peaks, picture.tensor, plane, flat_index(plane.dims(), corner), kMostPeaks),
             std::bind_front(&OverlayPanel::add_glimpses, this,
                             images_behind(session_, session_.document.current())));
}

void OverlayPanel::add_glimpses(NodeId images, const std::vector<Point>& shares) {
  if (shares.empty()) return set_note(note_, tr("The map is flat, and has no peak."));
  Workspace workspace = session_.document.workspace();
  const std::optional<Spec> data = spec_of(workspace, session_.document.plans(), images);
  const NodeId id = data ? add_glimpse_step(workspace, images) : images;
  if (!data || id == images) return;
  Step& step = *workspace.step(id);
  const Placing placing = placing_on(*step.op, step.arguments, *data);
  step.inputs[places_input(*step.op)] = build_places(placing, std::ssize(shares), [&](Index i) {
    const Point share = shares[i % shares.size()];
    return place_centred_at(placing, {share.x * static_cast<double>(placing.in.width),
                                      share.y * static_cast<double>(placing.in.height)});
  });
  session_.document.edit(tr("Glimpse at the peaks"), workspace, id);
}

}  // namespace fovea::ui
