#include "core/engine/new_step.h"

#include "core/op/run.h"
#include "core/ops/glimpse/windows.h"
#include "core/tensor/layout.h"

namespace fovea {
namespace {

// Another sensor for the images and locations of `other`, with as many of its parameters as the op has.
std::optional<Step> on_same_locations(const Workspace& workspace, Step step, const Step* other) {
  const auto is_sensor = [](const Op& op) { return op.windows && op.forward.empty(); };
  if (!other || other->op == step.op || !is_sensor(*other->op) || !is_sensor(*step.op)) return std::nullopt;
  step.inputs = other->inputs;
  step.reading = other->reading;
  for (const auto& [name, text] : other->arguments) {
    if (step.op->param_named(name)) step.arguments[name] = text;
  }
  const Plans plans = plan_workspace(workspace);
  if (const std::optional<Error> error = plan_step(workspace, plans, step).error)
    step.arguments.erase(error->culprit());
  return plan_step(workspace, plans, step).error ? std::nullopt : std::optional(step);
}

// Sets what does not suit the step's data to its starting value, one thing at a time, so that the rest stays.
// `before` is the step's signature on its old data, if it had any.
std::optional<Step> made_to_work(const Workspace& workspace, Step step,
                                 const std::optional<Signature>& before) {
  const Op& op = *step.op;
  const Plans plans = plan_workspace(workspace);
  const int data_input = op.input_with(InputRole::data);
  const int offsets_input = op.input_with(InputRole::offsets);
  const std::optional<Spec> data = plan_step(workspace, plans, step).specs[data_input];
  if (!data) return std::nullopt;
  try {
    Arguments start = op.starting_arguments ? op.starting_arguments(*data) : Arguments();
    if (!before) step.arguments = start;
    if (before && op.param_named("layout") && guess_layout(before->spec(data_input)) != guess_layout(*data)) {
      step.arguments["layout"] = name_of(guess_layout(*data).value_or(Layout::nhwc));
    }
    for (std::size_t turn = 0; turn < op.params.size() + 2; ++turn) {
      const std::optional<Error> error = plan_step(workspace, plans, step).error;
      if (!error) return step;
      const std::string& culprit = error->culprit();
      if (offsets_input >= 0 && culprit == op.inputs[offsets_input].name) {
        const GlimpseGeometry geometry = geometry_on(op, step.arguments, *data);
        const auto* own = std::get_if<Tensor>(&step.inputs[offsets_input]);
        step.inputs[offsets_input] =
            own && before ? offsets_for_batch(offsets_from(*own, step.reading, op.windows(*before)),
                                              op.windows(*before), geometry.in.images)
                          : starting_offsets(geometry);
        step.reading = {};
      } else if (start.contains(culprit)) {
        step.arguments[culprit] = start[culprit];
      } else {
        step.arguments.erase(culprit);
      }
    }
  } catch (const Error&) {
    // The op cannot take this data at all.
  }
  return std::nullopt;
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
    step.inputs[gradient] =
        GradientPattern{op.trial_data.kind == PatternKind::random ? PatternKind::random : PatternKind::ones};
  }
  if (const Step* forward = workspace.step(current); forward && forward->op->name == op.forward) {
    step.arguments = forward->arguments;
    step.reading = forward->reading;
    for (std::size_t i = 0; i < forward->inputs.size(); ++i)
      step.inputs[op.input_with(forward->op->inputs[i].role)] = forward->inputs[i];
    return step;
  }
  if (const std::optional<Step> sibling = on_same_locations(workspace, step, workspace.step(current)))
    return *sibling;

  Binding& data = step.inputs[op.input_with(InputRole::data)];
  data = current;
  if (const std::optional<Step> working = made_to_work(workspace, step, std::nullopt)) return *working;
  data = op.trial_data;
  return made_to_work(workspace, step, std::nullopt).value_or(step);
}

Step with_input(const Workspace& workspace, const Step& step, int input, const Binding& binding) {
  Step changed = step;
  changed.inputs[input] = binding;
  if (step.op->inputs[input].role != InputRole::data) return changed;
  return made_to_work(workspace, changed, plan_workspace(workspace).at(step.id).signature).value_or(changed);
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
  if (from.coordinates == to.coordinates) return step;
  return with_offsets(plans.at(step.id), step, convert_offsets(offsets, from, to), to, 0);
}

Step with_offsets(const StepPlan& plan, Step step, const Tensor& offsets, const GlimpseGeometry& geometry,
                  Index image) {
  step.reading = step.reading.settled_by(plan.locations.value());
  step.inputs[step.op->input_with(InputRole::offsets)] = stored_form(offsets, step.reading, geometry, image);
  return step;
}

}  // namespace fovea
