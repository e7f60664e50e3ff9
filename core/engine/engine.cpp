#include "core/engine/engine.h"

#include <chrono>
#include <set>

#include "core/base/cache.h"
#include "core/op/backend.h"
#include "core/op/run.h"

namespace fovea {
namespace {

std::vector<const Step*> in_order_of_need(const Workspace& workspace, NodeId urgent) {
  const std::set<NodeId> needed = workspace.needed_for(urgent);
  std::vector<const Step*> steps;
  for (const Step& step : workspace.steps) steps.push_back(&step);
  std::stable_partition(steps.begin(), steps.end(),
                        [&](const Step* step) { return needed.contains(step->id); });
  return steps;
}

Tensor cached(const Context& context, const std::string& key, const std::function<Tensor()>& make) {
  if (const auto kept = context.cache ? context.cache->find<Tensor>(key) : nullptr) return *kept;
  Tensor made = make();
  if (context.cache) context.cache->keep(key, std::make_shared<Tensor>(made), made.byte_size());
  return made;
}

}  // namespace

void Engine::evaluate(const Workspace& workspace, NodeId urgent, const Context& context,
                      const Report& report) {
  std::erase_if(latest_, [&](const auto& entry) { return !workspace.step(entry.first); });
  const Plans plans = plan_workspace(workspace);
  for (const Step* step : in_order_of_need(workspace, urgent)) {
    const StepPlan& plan = plans.at(step->id);
    StepResult result{.error = plan.error};
    try {
      if (plan.signature) result = compute(workspace, *step, *plan.signature, context);
    } catch (const Error& error) {
      result.error = error;
    }
    if (result.error) latest_.erase(step->id);
    report(step->id, result);
  }
}

Tensor Engine::tensor_of(const Workspace& workspace, const Binding& binding) const {
  if (const auto* tensor = std::get_if<Tensor>(&binding)) return *tensor;
  const auto* id = std::get_if<NodeId>(&binding);
  if (!id) return {};
  if (const LoadedTensor* loaded = workspace.tensor(*id)) return loaded->tensor;
  return latest_.contains(*id) ? latest_.at(*id).result.output : Tensor();
}

StepResult Engine::compute(const Workspace& workspace, const Step& step, const Signature& signature,
                           const Context& context) {
  StepResult result{.call = {signature, {}}};
  std::string key = fmt::format("{} on {}", step.op->name, backend_of(context).name());
  for (const auto& [name, text] : signature.arguments()) key += fmt::format(" {}={}", name, text);
  Latest& latest = latest_[step.id];
  for (int i = 0; i < std::ssize(step.inputs); ++i) {
    Tensor input = tensor_of(workspace, step.inputs[i]);
    if (const std::optional<Pattern> pattern = pattern_of(step, signature, i)) {
      const std::string text = " " + pattern_text(*pattern) + " ";
      const bool unchanged = latest.key.find(std::to_string(i) + text) != std::string::npos;
      input = unchanged ? latest.result.call.inputs[i]
                        : cached(context, text, [&] { return make_pattern(*pattern, context); });
      key += " " + std::to_string(i) + text;
    } else if (!input && signature.specs[i]) {
      refuse(step.op->inputs[i].name, "{} has no result", workspace.label(step.inputs[i]));
    }
    key += fmt::format(" #{}", input.id());
    if (step.op->inputs[i].role == InputRole::offsets) {
      const GlimpseGeometry geometry = step.op->windows(signature);
      const Reading reading = step.reading.settled_by(input.spec());
      key += fmt::format(" read {} {}", static_cast<int>(reading.axes),
                         reading.is_x_first(geometry.coordinates));
      input =
          offsets_from(in_batch_order(input, reading, signature.spec(step.op->input_with(InputRole::data))),
                       reading, geometry);
    }
    result.call.inputs.push_back(input);
  }
  if (key == latest.key) return latest.result;
  const auto start = std::chrono::steady_clock::now();
  result.output = cached(context, key, [&] { return run(result.call, context); });
  result.milliseconds =
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  latest = {key, result};
  return result;
}

}  // namespace fovea
