#include "core/engine/new_step.h"

#include "core/op/run.h"
#include "core/ops/glimpse/windows.h"

namespace fovea {
namespace {

// Offsets of the right shape for the data, placed by the step's own coordinates.
Tensor fresh_offsets(const Step& step, const Spec& data) {
  const Op& op = *step.op;
  Specs specs(op.inputs.size(), Spec{});
  specs[op.input_with(InputRole::data)] = data;
  Signature signature = infer(op, specs, step.arguments);
  signature.specs[op.input_with(InputRole::offsets)] = Spec{.shape = Shape({2})};
  return starting_offsets(op.windows(signature));
}

bool works(const Workspace& workspace, const Plans& plans, const Step& step) {
  return !plan_step(workspace, plans, step).error;
}

// Tries the step's own settings on its data, then fresh offsets, then fresh parameters as well.
std::optional<Step> made_to_work(const Workspace& workspace, const Plans& plans, Step step,
                                 bool keep_arguments) {
  const Op& op = *step.op;
  const std::optional<Spec> data = plan_step(workspace, plans, step).specs[op.input_with(InputRole::data)];
  if (!data) return std::nullopt;
  if (keep_arguments && works(workspace, plans, step)) return step;
  try {
    if (!keep_arguments && op.starting_arguments) step.arguments = op.starting_arguments(*data);
    if (op.windows) step.inputs[op.input_with(InputRole::offsets)] = fresh_offsets(step, *data);
    if (works(workspace, plans, step)) return step;
  } catch (const Error&) {
    // The op cannot take this data as it is set.
  }
  return keep_arguments ? made_to_work(workspace, plans, step, false) : std::nullopt;
}

}  // namespace

Step new_step(const Workspace& workspace, const Op& op, NodeId current) {
  Step step{.op = &op, .inputs = std::vector<Binding>(op.inputs.size())};
  if (op.inputs.empty()) {
    step.arguments = op.starting_arguments({});
    return step;
  }
  if (const int gradient = op.input_with(InputRole::gradient); gradient >= 0) {
    // Ones would give the softmax a gradient of zero everywhere.
    step.inputs[gradient] = GradientPattern{op.profile ? PatternKind::random : PatternKind::ones};
  }
  if (const Step* forward = workspace.step(current); forward && forward->op->name == op.forward) {
    step.arguments = forward->arguments;
    for (std::size_t i = 0; i < forward->inputs.size(); ++i)
      step.inputs[op.input_with(forward->op->inputs[i].role)] = forward->inputs[i];
    return step;
  }
  const Plans plans = plan_workspace(workspace);
  Binding& data = step.inputs[op.input_with(InputRole::data)];
  data = current;
  if (const std::optional<Step> working = made_to_work(workspace, plans, step, false)) return *working;
  data = op.trial_data;
  return made_to_work(workspace, plans, step, false).value_or(step);
}

Step with_input(const Workspace& workspace, const Step& step, int input, const Binding& binding) {
  Step changed = step;
  changed.inputs[input] = binding;
  if (step.op->inputs[input].role != InputRole::data) return changed;
  return made_to_work(workspace, plan_workspace(workspace), changed, true).value_or(changed);
}

Step with_argument(const Workspace& workspace, Step step, const std::string& name, const std::string& text,
                   const Tensor& offsets, bool keep_windows) {
  const Op& op = *step.op;
  const Plans plans = plan_workspace(workspace);
  const std::optional<Signature>& before = plans.at(step.id).signature;
  step.arguments[name] = text;
  if (before && op.follow_change) op.follow_change(*before, name, step.arguments);
  if (!before || !op.windows || !offsets || !keep_windows) return step;
  const std::optional<Signature> after = plan_step(workspace, plans, step).signature;
  if (!after) return step;
  const GlimpseGeometry from = op.windows(*before);
  const GlimpseGeometry to = op.windows(*after);
  if (from.coordinates != to.coordinates)
    step.inputs[op.input_with(InputRole::offsets)] = convert_offsets(offsets, from, to);
  return step;
}

}  // namespace fovea
