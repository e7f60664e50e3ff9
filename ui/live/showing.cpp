#include "ui/live/showing.h"

#include "core/engine/new_step.h"
#include "core/op/run.h"
#include "core/ops/registry.h"
#include "ui/document/companions.h"
#include "ui/document/locating.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {
namespace {

// The first op that takes the message's kind of places, and has all of its parameters.
const Op& glimpse_op_for(const Message& message) {
  const Arguments& parameters = message.parameters;
  const char* input = message.view == Message::View::glimpses
                          ? "offsets"
                          : (message.view == Message::View::boxes ? "boxes" : "theta");
  const Op* nearest = nullptr;
  std::optional<Lines> fewest_lacking;
  for (const Op& op : all_ops()) {
    if (!gives_patches(op) || op.offer<Placement>()->input != input) continue;
    Lines lacking;
    for (const auto& entry : parameters) {
      if (!op.param_named(entry.first)) lacking.push_back(entry.first);
    }
    if (lacking.empty()) return op;
    if (fewest_lacking && lacking.size() > fewest_lacking->size()) continue;
    fewest_lacking = lacking;
    nearest = &op;
  }
  fail("{}: no glimpse op has such a parameter; fovea run {} --help lists them",
       join(fewest_lacking.value_or(Lines()), ", "), nearest ? nearest->name : "");
}

const Step* step_on(const Workspace& workspace, const Op& op, NodeId images) {
  const auto found = std::ranges::find_if(
      workspace.steps, [&](const Step& step) { return step.op == &op && step.inputs[0] == Binding(images); });
  return found == workspace.steps.end() ? nullptr : &*found;
}

void show_glimpses(Session& session, const Message& message, NodeId images, NodeId locations) {
  Document& document = session.document;
  const Op& op = glimpse_op_for(message);
  const Step* existing = step_on(document.workspace(), op, images);
  Step step = existing ? *existing : new_step(document.workspace(), op, images);
  if (step.inputs[0] != Binding(images))
    fail("{} cannot be read as images", document.workspace().label(images));
  for (const auto& [name, text] : message.parameters) step.arguments[name] = text;
  step.reading.axes = message.reading.axes.value_or(step.reading.axes);
  if (message.reading.x_first) step.reading.x_first = message.reading.x_first;
  const bool is_linked = step.inputs[places_input(op)] == Binding(locations) &&
                         !plan_step(document.workspace(), document.plans(), step).error;
  if (!is_linked) {
    const Spec& data = message.tensors[0].second.spec();
    const Spec& stored = message.tensors[1].second.spec();
    if (!message.parameters.contains("layout")) suit_layout(step, data, stored);
    const Placing placing = placing_on(op, step.arguments, data);
    if (const auto error = misfit_of(message.tensors[1].first, stored, placing)) throw Error(*error);
    step.inputs[places_input(op)] =
        op.inputs[places_input(op)].starting_values(infer_on(op, data, step.arguments));
    step.reading = {};
  }
  if (step.id == 0) {
    document.add_step(step);
  } else {
    document.select(step.id);
    document.replace_step(QObject::tr("Change %1").arg(qs(op.name)), step);
  }
  if (is_linked) return;
  if (const std::optional<Error> error =
          use_locations(session, document.current(), locations, message.reading))
    throw Error(*error);
}

void show_overlay(Session& session, const Message& message, NodeId images, NodeId map) {
  if (images_in(message.tensors[0].second.spec()) == 0)
    fail("{} cannot be read as images", message.tensors[0].first);
  if (message.tensors[1].second.rank() < 2)
    refuse("overlay", "has shape {}; a map needs rows and columns",
           message.tensors[1].second.spec().shape.text());
  lay_over_images(session, map, images);
}

// Edited locations stay as they are while new images arrive under them, which is easy to miss.
void point_out_unfollowed(Session& session, const Message& message, NodeId images, NodeId locations) {
  const Step* step = step_on(session.document.workspace(), glimpse_op_for(message), images);
  const QString name = qs(message.tensors[1].first);
  if (!step || !std::holds_alternative<Tensor>(step->inputs[places_input(*step->op)]))
    return session.prompts.settle(name);
  const auto follow = [&session, id = step->id, locations, stated = message.reading] {
    use_locations(session, id, locations, stated);
  };
  session.prompts.remind(name, {QObject::tr("%1 keeps its edited locations, and no longer follows %2.")
                                    .arg(qs(session.document.workspace().label(step->id)), name),
                                {{QObject::tr("Follow again"), follow}},
                                {step->id, locations}});
}

}  // namespace

void show_message(Session& session, const Message& message) {
  Document& document = session.document;
  Workspace workspace = document.workspace();
  std::vector<NodeId> ids;
  std::vector<LoadedTensor> replaced;
  for (const auto& named : message.tensors) {
    const auto same = std::ranges::find_if(workspace.tensors, [&](const LoadedTensor& loaded) {
      return !loaded.origin && loaded.name == named.first;
    });
    LoadedTensor fresh{.name = named.first, .tensor = named.second};
    fresh.id = ids.emplace_back(same == workspace.tensors.end() ? 0 : same->id);
    fresh.id == 0 ? void(ids.back() = workspace.add(fresh)) : replaced.push_back(fresh);
  }
  const bool is_new = replaced.size() < ids.size();
  if (!replaced.empty()) refresh_tensors(session, replaced);
  if (is_new) document.edit(QObject::tr("Show %1").arg(qs(message.tensors[0].first)), workspace, ids[0]);
  if (document.history().isClean()) document.history().resetClean();
  const bool opens_view = is_new || message.is_first;
  using View = Message::View;
  if (message.view == View::glimpses || message.view == View::boxes || message.view == View::theta)
    return (opens_view ? show_glimpses : point_out_unfollowed)(session, message, ids[0], ids[1]);
  if (!opens_view) return;
  if (message.view == View::overlay) return show_overlay(session, message, ids[0], ids[1]);
  if (message.view == View::attention) {
    if (const std::optional<Error> error = show_attention(session, ids[0], ids[1], message.parameters))
      throw Error(*error);
    return;
  }

  // A step that reads the tensor is a way of looking at it too.
  if (message.view == Message::View::comparison || !workspace.needed_for(document.current()).contains(ids[0]))
    document.select(ids[0]);
  if (message.view == Message::View::comparison) session.comparison.open_with_node(ids[1]);
}

}  // namespace fovea::ui
