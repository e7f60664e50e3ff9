#include "core/engine/new_step.h"

#include "core/op/gradient.h"
#include "core/op/run.h"
#include "core/ops/registry.h"
#include "core/placement/places.h"
#include "core/tensor/basic_index.h"
#include "core/tensor/layout.h"

namespace fovea {
namespace {

// Another sensor for the images and locations of `other`, with as many of its parameters as the op has.
std::optional<Step> on_same_locations(const Workspace& workspace, Step step, const Step* other) {
  if (!other || other->op == step.op || !gives_patches(*other->op) || !gives_patches(*step.op) ||
      !std::ranges::equal(other->op->inputs, step.op->inputs, {}, &Input::name, &Input::name))
    return std::nullopt;
  step.inputs = other->inputs;
  step.reading = other->reading;
  step.arguments = arguments_taken_by(*step.op, other->arguments);
  const Plans plans = plan_workspace(workspace);
  if (const std::optional<Error> error = plan_step(workspace, plans, step).error)
    step.arguments.erase(error->culprit());
  return plan_step(workspace, plans, step).error ? std::nullopt : std::optional(step);
}

// Places that were edited on earlier data carry over to the new.
void start_input(Step& step, int input, const Spec& data, const std::optional<Signature>& before) {
  const Signature on_data = infer_on(*step.op, data, step.arguments);
  const auto* own = std::get_if<Tensor>(&step.inputs[input]);
  const bool is_placed = input == places_input(*step.op);
  step.inputs[input] = is_placed && own && before
                           ? places_for_batch(read_places(*own, step.reading, placing_of(*before)),
                                              placing_of(*before), placing_of(on_data))
                           : step.op->inputs[input].starting_values(on_data);
  if (is_placed) step.reading = {};
}

void bind_data(Step& step, const Binding& binding) {
  for (std::size_t i = 0; i < step.inputs.size(); ++i) {
    const Input& input = step.op->inputs[i];
    if (input.kind == InputKind::data && !input.is_optional && !input.starting_values)
      step.inputs[i] = binding;
  }
}

// Sets what does not suit the step's data to its starting value, one thing at a time, so that the rest stays.
// `before` is the step's signature on its old data, if it had any.
std::optional<Step> made_to_work(const Workspace& workspace, Step step,
                                 const std::optional<Signature>& before) {
  const Op& op = *step.op;
  const Plans plans = plan_workspace(workspace);
  const int data_input = op.main_input();

  const std::optional<Spec> data = plan_step(workspace, plans, step).specs[data_input];
  if (!data) return std::nullopt;
  try {
    Arguments start = op.starting_arguments ? op.starting_arguments(*data) : Arguments();
    if (!before) step.arguments = start;
    if (before && op.param_named("layout") && guess_layout(before->spec(data_input)) != guess_layout(*data)) {
      step.arguments["layout"] = name_of(guess_layout(*data).value_or(Layout::nhwc));
    }
    for (std::size_t turn = 0; turn <= op.params.size() + op.inputs.size(); ++turn) {
      const std::optional<Error> error = plan_step(workspace, plans, step).error;
      if (!error) return step;
      const std::string& culprit = error->culprit();
      if (const int input = op.input_named(culprit); input >= 0 && op.inputs[input].starting_values) {
        start_input(step, input, *data, before);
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
  const Step* forward = workspace.step(current);
  const bool follows_forward = forward && forward->op->name == op.forward;
  if (follows_forward) step.inputs = gradient_inputs(op, *forward->op, forward->inputs);
  for (std::size_t i = 0; i < op.inputs.size(); ++i) {
    // Ones suit an op that moves values, but would give the softmax a gradient of zero everywhere.
    if (op.inputs[i].kind == InputKind::gradient)
      step.inputs[i] = GradientPattern{op.trial_data.kind == PatternKind::random ? PatternKind::random
                                                                                 : PatternKind::ones};
  }
  if (follows_forward) {
    step.arguments = forward->arguments;
    step.reading = forward->reading;
    step.follows = current;
    return step;
  }
  if (const std::optional<Step> sibling = on_same_locations(workspace, step, workspace.step(current)))
    return *sibling;

  bind_data(step, current);
  if (const std::optional<Step> working = made_to_work(workspace, step, std::nullopt)) return *working;
  bind_data(step, op.trial_data);
  return made_to_work(workspace, step, std::nullopt).value_or(step);
}

NodeId add_slice(Workspace& workspace, NodeId node, const std::string& index) {
  return workspace.add(Step{.op = &op_named("slice"),
                            .arguments = {{"index", basic_index_text(parse_basic_index(index))}},
                            .inputs = {node}});
}

NodeId add_patch_grid(Workspace& workspace, NodeId tokens, const Dims& dims, const PatchGrid& grid) {
  if (grid.prefix > 0) tokens = add_slice(workspace, tokens, fmt::format("...,{}:,:", grid.prefix));
  const std::string shape =
      fmt::format("{},{},{},{}", dims.size() == 3 ? dims[0] : 1, grid.rows, grid.columns, dims.back());
  return workspace.add(Step{.op = &op_named("reshape"), .arguments = {{"shape", shape}}, .inputs = {tokens}});
}

Step with_input(const Workspace& workspace, const Step& step, int input, const Binding& binding) {
  Step changed = step;
  changed.inputs[input] = binding;
  if (input != step.op->main_input()) return changed;
  return made_to_work(workspace, changed, plan_workspace(workspace).at(step.id).signature).value_or(changed);
}

Step with_argument(const Workspace& workspace, Step step, const std::string& name, const std::string& text,
                   const Tensor& places, bool keep_footprints) {
  const Op& op = *step.op;
  const Plans plans = plan_workspace(workspace);
  const std::optional<Signature>& before = plans.at(step.id).signature;
  step.arguments[name] = text;
  if (before && op.follow_change) op.follow_change(*before, name, step.arguments);
  if (!before || !op.offer<Placement>() || !places || !keep_footprints) return step;
  const std::optional<Signature> after = plan_step(workspace, plans, step).signature;
  if (!after) return step;
  const Placing from = placing_of(*before);
  const Placing to = placing_of(*after);
  if (from.convention == to.convention) return step;
  return with_places(plans.at(step.id), step, converted_places(places, from, to), to, 0);
}

Step with_places(const StepPlan& plan, Step step, const Tensor& places, const Placing& placing, Index image) {
  step.reading = step.reading.settled_by(plan.locations.value());
  step.inputs[places_input(*step.op)] = stored_form(places, step.reading, placing, image);
  return step;
}

}  // namespace fovea
