#include "core/engine/workspace.h"

#include <set>

#include "core/op/gradient.h"
#include "core/op/run.h"
#include "core/ops/registry.h"

namespace fovea {
namespace {

template <class Nodes>
auto* node_with_id(Nodes& nodes, NodeId id) {
  const auto found = std::ranges::find_if(nodes, [id](const auto& node) { return node.id == id; });
  return found == nodes.end() ? nullptr : &*found;
}

Dims forward_output_dims(const Step& step, const Specs& specs) {
  const Op& forward = op_named(step.op->forward);
  return plan(forward, forward_inputs(*step.op, forward, specs), arguments_taken_by(forward, step.arguments))
      .output.shape.dims();
}

std::optional<Spec> bound_spec(const Workspace& workspace, const Plans& earlier, const Binding& binding,
                               const std::string& input) {
  if (const auto* tensor = std::get_if<Tensor>(&binding)) return tensor->spec();
  if (const auto* pattern = std::get_if<Pattern>(&binding)) {
    require_allocatable(spec_of(*pattern), input);
    return spec_of(*pattern);
  }
  const auto* id = std::get_if<NodeId>(&binding);
  if (!id) return std::nullopt;
  if (const LoadedTensor* loaded = workspace.tensor(*id); loaded && loaded->missing)
    refuse(input, "the file of {} is missing", loaded->name);
  std::optional<Spec> spec = spec_of(workspace, earlier, *id);
  if (!spec) refuse(input, "{} has no result", workspace.label(*id));
  return spec;
}

}  // namespace

const LoadedTensor* Workspace::tensor(NodeId id) const { return node_with_id(tensors, id); }
const Step* Workspace::step(NodeId id) const { return node_with_id(steps, id); }
Step* Workspace::step(NodeId id) { return node_with_id(steps, id); }

std::vector<NodeId> Workspace::nodes() const {
  std::vector<NodeId> ids;
  ids.reserve(tensors.size() + steps.size());
  for (const LoadedTensor& loaded : tensors) ids.push_back(loaded.id);
  for (const Step& each : steps) ids.push_back(each.id);
  return ids;
}

NodeId Workspace::add(LoadedTensor tensor) { return tensors.emplace_back(std::move(tensor)).id = ++last_id; }
NodeId Workspace::add(Step step) { return steps.emplace_back(std::move(step)).id = ++last_id; }

void Workspace::remove(NodeId id) {
  const Workspace before = *this;
  std::erase_if(tensors, [&](const LoadedTensor& tensor) { return tensor.id == id; });
  std::erase_if(steps, [&](const Step& step) { return before.needed_for(step.id).contains(id); });
}

std::set<NodeId> Workspace::needed_for(NodeId id) const {
  std::set<NodeId> needed = {id};
  // Steps read only earlier ones, so one pass from the end finds them all.
  std::for_each(steps.rbegin(), steps.rend(), [&](const Step& step) {
    for (const Binding& input : step.inputs) {
      if (const auto* source = std::get_if<NodeId>(&input); source && needed.contains(step.id))
        needed.insert(*source);
    }
  });
  return needed;
}

int Workspace::step_number(NodeId id) const {
  return static_cast<int>(std::ranges::find(steps, id, &Step::id) - steps.begin()) + 1;
}

std::string Workspace::label(const Binding& binding) const {
  if (const auto* id = std::get_if<NodeId>(&binding))
    return tensor(*id) ? tensor(*id)->name : fmt::format("step {}", step_number(*id));
  if (const auto* pattern = std::get_if<Pattern>(&binding)) return name_of(pattern->kind);
  if (const auto* gradient = std::get_if<GradientPattern>(&binding)) return name_of(gradient->kind);
  return std::holds_alternative<Tensor>(binding) ? "edited here" : "none";
}

std::optional<Spec> spec_of(const Workspace& workspace, const Plans& plans, NodeId id) {
  if (const LoadedTensor* loaded = workspace.tensor(id)) return loaded->tensor.spec();
  const auto found = plans.find(id);
  if (found == plans.end() || !found->second.signature) return std::nullopt;
  return found->second.signature->output;
}

StepPlan plan_step(const Workspace& workspace, const Plans& earlier, const Step& step) {
  StepPlan result{.specs = Specs(step.inputs.size())};
  try {
    for (std::size_t i = 0; i < step.inputs.size(); ++i)
      result.specs[i] = bound_spec(workspace, earlier, step.inputs[i], step.op->inputs[i].name);
    if (const int places = places_input(*step.op); places >= 0 && result.specs[places]) {
      result.locations = result.specs[places];
      if (const std::optional<Spec>& data = result.specs[step.op->main_input()]) {
        const Placing placing = placing_on(*step.op, step.arguments, *data);
        positions_in_batch(*result.locations, step.reading, *data, placing);
        result.specs[places] = places_spec(*result.locations, step.reading, placing);
      }
    }
    for (std::size_t i = 0; i < step.inputs.size(); ++i) {
      if (const auto* gradient = std::get_if<GradientPattern>(&step.inputs[i])) {
        result.specs[i] = spec_of(Pattern{gradient->kind, forward_output_dims(step, result.specs)});
      }
    }
    result.signature = plan(*step.op, result.specs, step.arguments);
  } catch (const Error& error) {
    result.error = error;
  }
  return result;
}

Plans plan_workspace(const Workspace& workspace) {
  Plans plans;
  for (const Step& step : workspace.steps) plans[step.id] = plan_step(workspace, plans, step);
  return plans;
}

std::optional<Pattern> pattern_of(const Step& step, const Signature& signature, int input) {
  if (const auto* pattern = std::get_if<Pattern>(&step.inputs[input])) return *pattern;
  const auto* gradient = std::get_if<GradientPattern>(&step.inputs[input]);
  if (!gradient) return std::nullopt;
  return Pattern{gradient->kind, signature.spec(input).shape.dims()};
}

}  // namespace fovea
