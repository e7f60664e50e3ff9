#include "ui/document/companions.h"

#include "core/engine/new_step.h"
#include "core/offers/attention.h"
#include "core/ops/registry.h"
#include "core/placement/box_rows.h"
#include "core/placement/mesh.h"
#include "core/tensor/layout.h"

namespace fovea::ui {
namespace {

const Op& attention_op() {
  return *std::ranges::find_if(all_ops(), [](const Op& op) { return op.offer<AttentionOffer>() != nullptr; });
}

ImageGeometry guessed_images(const Spec& spec) {
  return image_geometry(spec.shape, guess_layout(spec).value_or(Layout::nhwc));
}

bool is_grid(const Spec& spec) {
  return spec.shape.rank() == 4 && spec.shape[3] == 2 && is_floating(spec.dtype) &&
         spec.axes == ImageAxes::unknown;
}

std::optional<Error> use_grid(Session& session, NodeId images, NodeId grid) {
  const Op& op = *std::ranges::find_if(
      all_ops(), [](const Op& each) { return each.offer<MeshOffer>() && !each.offer<Placement>(); });
  Document& document = session.document;
  Step step = new_step(document.workspace(), op, images);
  step.inputs[1] = grid;
  std::optional<Error> error = plan_step(document.workspace(), document.plans(), step).error;
  if (!error) document.add_step(step);
  return error;
}

std::optional<Error> use_places(Session& session, const Op& op, NodeId target, NodeId images, NodeId places) {
  Document& document = session.document;
  const Step* step = document.workspace().step(target);
  const Placement* placement = step ? step->op->offer<Placement>() : nullptr;
  if (!placement || placement->input != op.offer<Placement>()->input) {
    if (images == 0) return use_locations(session, target, places);
    document.add_step(new_step(document.workspace(), op, images));
    target = document.current();
  }
  return use_locations(session, target, places);
}

}  // namespace

Index images_in(const Spec& spec) {
  constexpr Index kLeastSide = 8;
  if (!guess_layout(spec) || has_pairs(spec) || spec.boxes || is_grid(spec)) return 0;
  const ImageGeometry images = guessed_images(spec);
  return spec.axes == ImageAxes::image_file ||
                 (images.channels <= 4 && std::min(images.height, images.width) >= kLeastSide)
             ? images.images
             : 0;
}

NodeId images_behind(const Session& session, NodeId node) {
  const Workspace& workspace = session.document.workspace();
  if (const auto overlay = session.view.overlays.find(node); overlay != session.view.overlays.end()) {
    node = overlay->second.images;
  } else if (const Step* step = workspace.step(node);
             step && (step->op->offer<Placement>() || step->op->offer<MeshOffer>())) {
    const auto* source = std::get_if<NodeId>(&step->inputs[step->op->main_input()]);
    return source ? *source : 0;
  }
  const std::optional<Spec> spec = spec_of(workspace, session.document.plans(), node);
  return spec && images_in(*spec) > 0 ? node : 0;
}

bool is_surely_companion(const Tensor& tensor) {
  return op_placed_by(with_scores_set_apart(tensor).spec()) || is_grid(tensor.spec()) ||
         attention_op().offer<AttentionOffer>()->recognises(tensor);
}

std::optional<Companion> companion_of(Session& session, NodeId target, NodeId tensor) {
  const Document& document = session.document;
  const Tensor values = document.workspace().tensor(tensor)->tensor;
  const NodeId images = images_behind(session, target);
  const Op* placed = op_placed_by(with_scores_set_apart(values).spec());
  if (placed && (images != 0 || !readings_for(document, target, values.spec()).empty())) {
    const std::string& input = placed->offer<Placement>()->input;
    return Companion{input == "offsets" ? QObject::tr("locations") : QString::fromStdString(input),
                     [=, &session] { return use_places(session, *placed, target, images, tensor); }};
  }
  const std::optional<Spec> under = spec_of(document.workspace(), document.plans(), images);
  if (!under || images == tensor) return std::nullopt;
  if (attention_op().offer<AttentionOffer>()->recognises(values))
    return Companion{QObject::tr("attention"),
                     [=, &session] { return show_attention(session, images, tensor); }};
  if (is_grid(values.spec()))
    return Companion{QObject::tr("grid"), [=, &session] { return use_grid(session, images, tensor); }};
  const Dims sides = without_unit_axes(values.dims());
  const ImageGeometry photo = guessed_images(*under);
  if (sides.size() != 2 || sides[0] > photo.height || sides[1] > photo.width || photo.channels < 3)
    return std::nullopt;
  return Companion{QObject::tr("overlay"), [=, &session] {
                     lay_over_images(session, tensor, images);
                     return std::optional<Error>();
                   }};
}

std::optional<Error> show_attention(Session& session, NodeId images, NodeId weights,
                                    const Arguments& arguments) {
  Document& document = session.document;
  const Workspace& workspace = document.workspace();
  const Op& op = attention_op();
  const Spec photo = spec_of(workspace, document.plans(), images).value_or(Spec());
  const Spec spec = spec_of(workspace, document.plans(), weights).value_or(Spec());
  if (images_in(photo) == 0) return Error(workspace.label(images) + " cannot be read as images");
  const auto existing = std::ranges::find_if(workspace.steps, [&](const Step& step) {
    return step.op == &op && step.inputs[0] == Binding(weights);
  });
  Step step = existing == workspace.steps.end() ? Step{.op = &op, .inputs = {weights}} : *existing;
  if (spec.shape.rank() >= 2 && (step.id == 0 || document.plans().at(step.id).error))
    step.arguments = op.offer<AttentionOffer>()->suit_image(spec, guessed_images(photo).height,
                                                            guessed_images(photo).width, arguments);
  for (const auto& [name, text] : arguments) step.arguments[name] = text;
  if (std::optional<Error> error = plan_step(workspace, document.plans(), step).error) return error;
  step.id == 0
      ? document.add_step(step)
      : void(document.replace_step(QObject::tr("Change %1").arg(QString::fromStdString(op.name)), step));
  lay_over_images(session, step.id == 0 ? document.current() : step.id, images);
  return std::nullopt;
}

void lay_over_images(Session& session, NodeId map, NodeId images) {
  session.view.overlays[map].images = images;
  session.document.select(map);
  emit session.document.changed();
}

}  // namespace fovea::ui
