#include "core/engine/following.h"

#include "core/op/gradient.h"

namespace fovea {
namespace {

Step in_line_with(const Step& forward, Step gradient) {
  for (std::size_t i = 0; i < forward.inputs.size(); ++i)
    gradient.inputs[input_standing_for(*gradient.op, forward.op->inputs[i].name)] = forward.inputs[i];
  std::erase_if(gradient.arguments,
                [&](const auto& argument) { return forward.op->param_named(argument.first) != nullptr; });
  gradient.arguments.merge(arguments_taken_by(*gradient.op, forward.arguments));
  gradient.reading = forward.reading;
  return gradient;
}

}  // namespace

void follow_forward_steps(Workspace& workspace, const Workspace& before) {
  for (Step& step : workspace.steps) {
    if (step.follows == 0) continue;
    const Step* forward = workspace.step(step.follows);
    const Step* earlier = before.step(step.id);
    if (forward && (!earlier || *earlier == step || in_line_with(*forward, step) == step)) {
      step = in_line_with(*forward, step);
    } else {
      step.follows = 0;
    }
  }
}

}  // namespace fovea
