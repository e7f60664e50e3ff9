#include "ui/live/showing.h"

#include "core/engine/new_step.h"
#include "core/op/registry.h"
#include "ui/document/locating.h"
#include "ui/widgets/parts.h"

namespace fovea::ui {
namespace {

// The first op with windows that has all of these parameters.
const Op& glimpse_op_for(const Arguments& parameters) {
  const auto found = std::ranges::find_if(all_ops(), [&](const Op& op) {
    return op.windows && op.forward.empty() &&
           std::ranges::all_of(parameters, [&](const auto& entry) { return op.param_named(entry.first); });
  });
  Lines names;
  for (const auto& entry : parameters) names.push_back(entry.first);
  if (found == all_ops().end())
    fail("{}: no glimpse op has such parameters; fovea run retina --help lists them", join(names, ", "));
  return *found;
}

void show_glimpses(Session& session, const Arguments& parameters, NodeId images, NodeId locations) {
  Document& document = session.document;
  const Op& op = glimpse_op_for(parameters);
  const std::vector<Step>& steps = document.workspace().steps;
  const auto existing = std::ranges::find_if(
      steps, [&](const Step& step) { return step.op == &op && step.inputs[0] == Binding(images); });
  Step step = existing == steps.end() ? new_step(document.workspace(), op, images) : *existing;
  if (step.inputs[0] != Binding(images))
    fail("{} cannot be read as images", document.workspace().label(images));
  for (const auto& [name, text] : parameters) step.arguments[name] = text;
  const bool is_linked = step.inputs[op.input_with(InputRole::offsets)] == Binding(locations) &&
                         !plan_step(document.workspace(), document.plans(), step).error;
  if (!is_linked) {
    const Spec& data = document.workspace().tensor(images)->tensor.spec();
    const GlimpseGeometry geometry = geometry_on(op, step.arguments, data);
    if (const auto error =
            misfit_of(document.workspace().label(locations),
                      document.workspace().tensor(locations)->tensor.spec(), geometry.in.images))
      throw Error(*error);
    step.inputs[op.input_with(InputRole::offsets)] = starting_offsets(geometry);
    step.reading = {};
  }
  if (step.id == 0) {
    document.add_step(step);
  } else {
    document.select(step.id);
    document.replace_step(QObject::tr("Change %1").arg(qs(op.name)), step);
  }
  if (is_linked) return;
  if (const std::optional<Error> error = use_locations(session, document.current(), locations))
    throw Error(*error);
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
  if (!replaced.empty()) document.refresh_tensors(replaced);
  if (is_new) document.edit(QObject::tr("Show %1").arg(qs(message.tensors[0].first)), workspace, ids[0]);
  if (document.history().isClean()) document.history().resetClean();
  if (!is_new && !message.is_first) return;
  if (message.view == Message::View::glimpses)
    return show_glimpses(session, message.parameters, ids[0], ids[1]);

  // A step that reads the tensor is a way of looking at it too.
  if (message.view == Message::View::comparison || !workspace.needed_for(document.current()).contains(ids[0]))
    document.select(ids[0]);
  if (message.view == Message::View::comparison) session.comparison.open_with_node(ids[1]);
}

}  // namespace fovea::ui
