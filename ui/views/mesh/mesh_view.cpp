#include "ui/views/mesh/mesh_view.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>

#include <cmath>
#include "core/base/update.h"
#include "core/op/run.h"
#include "ui/views/mesh/mesh_layer.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {
namespace {

// From where the samples lie under the other value of the flag. Bins of other sizes have other samples, and
// get none.
MeshLayer::Arrows moves_by_alignment(const Call& call) {
  const MeshOffer& offer = *call.op->offer<MeshOffer>();
  Arguments arguments = call.arguments();
  arguments[offer.alignment] = arguments[offer.alignment] == "true" ? "false" : "true";
  const Call other{infer(*call.op, call.specs, arguments), call.inputs};
  return [call, other, &offer, meshes = std::array<Mesh, 2>(), held = Index{-1}](Index patch, Index row,
                                                                                 Index column) mutable {
    if (update_changes(held, patch)) meshes = {offer.mesh(call, patch), offer.mesh(other, patch)};
    const bool are_alike = meshes[0].rows == meshes[1].rows && meshes[0].columns == meshes[1].columns;
    return are_alike ? meshes[0].at(row, column) - meshes[1].at(row, column) : Point();
  };
}

// Going by the edges and the middle of the first few patches.
double longest_move(const Call& call, const MeshLayer::Arrows& moves) {
  constexpr Index kSteps = 8;
  const MeshOffer& offer = *call.op->offer<MeshOffer>();
  double longest = 0;
  for (Index patch = 0; patch < std::min(kSteps, offer.layout(call).patches.images); ++patch) {
    const Mesh mesh = offer.mesh(call, patch);
    for (Index i = 0; mesh.rows > 0 && mesh.columns > 0 && i < (kSteps + 1) * (kSteps + 1); ++i) {
      const Point way = moves(patch, (mesh.rows - 1) * (i / (kSteps + 1)) / kSteps,
                              (mesh.columns - 1) * (i % (kSteps + 1)) / kSteps);
      longest = std::max(longest, std::hypot(way.x, way.y));
    }
  }
  return longest;
}

class MeshView final : public OfferView {
 public:
  MeshView(Session& session, const StageParts& stage)
      : session_(session), layer_(new MeshLayer(stage.inputs[0]->canvas(), session)) {
    stage.inputs[0]->canvas().add_bottom_layer(layer_);
  }

  void begin(const Step* step) override {
    const Signature* signature = step ? session_.document.current_signature() : nullptr;
    offer_ = signature ? signature->op->offer<MeshOffer>() : nullptr;
    const std::string alignment =
        offer_ && !offer_->alignment.empty() ? signature->arguments()[offer_->alignment] : "";
    const auto [id, before] = std::exchange(alignment_, {offer_ ? step->id : 0, alignment});
    // Only a flip by the user, and not a figure's sweep, asks what moved.
    if (panel_ && offer_ && id == step->id && before != alignment) session_.view.steps[id].shows_moves = true;
    if (!panel_) return;
    panel_->setVisible(!alignment.empty());
    if (alignment.empty()) return;
    moves_->setText(tr("show what %1 moves").arg(qs(offer_->alignment)));
    moves_->setChecked(session_.view.of(step->id).shows_moves);
  }

  void change_input(int input, PaneContent& content) override {
    const Step& step = *session_.document.current_step();
    if (!offer_ || step.op->offer<Placement>() || input != step.op->main_input()) return;
    const ImageGeometry images = offer_->images(*session_.document.current_signature());
    content.subject.arrangement = images_arrangement(content.subject.tensor.spec(), images);
    content.overhang = QSizeF(static_cast<double>(images.width), static_cast<double>(images.height)) *
                       MeshLayer::kGridOverhang;
  }

  void finish() override {
    const StepResult* result = offer_ ? session_.results.current() : nullptr;
    remark_.clear();
    if (!result || result->call.op->offer<MeshOffer>() != offer_) return layer_->show({}, nullptr, false);
    const bool shows_moves =
        !offer_->alignment.empty() && session_.view.of(session_.document.current()).shows_moves;
    MeshLayer::Arrows arrows = offer_->pull ? offer_->pull(result->call, result->output) : nullptr;
    if (shows_moves) {
      arrows = moves_by_alignment(result->call);
      remark_ = tr("%1 moves the samples by up to %2 pixels; short arrows are drawn longer")
                    .arg(qs(offer_->alignment))
                    .arg(longest_move(result->call, arrows), 0, 'g', 2);
    } else if (arrows) {
      remark_ = tr("arrows: how the samples move if the gradient is added, scaled to the longest");
    }
    if (note_) set_note(note_, remark_);
    layer_->show(result->call, arrows, shows_moves);
  }

  QStringList remarks() const override { return remark_.isEmpty() ? QStringList() : QStringList{remark_}; }

  void add_panels(QBoxLayout& column) override {
    panel_ = new QWidget;
    moves_ = new QCheckBox;
    note_ = make_note("muted");
    describe(moves_, tr("Show what moves"),
             tr("Arrows from where each sample lies under the other setting."));
    describe(note_, tr("Arrows"));
    auto* rows = make_layout<QVBoxLayout>(panel_, {14, 12, 14, 0}, 6);
    rows->addWidget(moves_);
    rows->addWidget(note_);
    connect(moves_, &QCheckBox::clicked, this, [this](bool on) {
      session_.view.steps[session_.document.current()].shows_moves = on;
      finish();
    });
    column.addWidget(panel_);
    begin(session_.document.current_step());
  }

 private:
  Session& session_;
  MeshLayer* layer_;
  const MeshOffer* offer_ = nullptr;
  std::pair<NodeId, std::string> alignment_;
  QString remark_;
  QWidget* panel_ = nullptr;
  QCheckBox* moves_ = nullptr;
  QLabel* note_ = nullptr;
};

}  // namespace

OfferView* make_mesh_view(Session& session, const StageParts& stage) { return new MeshView(session, stage); }

}  // namespace fovea::ui
