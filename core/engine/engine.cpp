#include "core/engine/engine.h"

#include <chrono>

#include "core/base/cache.h"
#include "core/op/backend.h"
#include "core/op/run.h"
#include "core/placement/padding.h"

namespace fovea {
namespace {

constexpr double kBytesKeptUnasked = 128 << 20;

Tensor cached(const Context& context, const std::string& key, const std::function<Tensor()>& make) {
  if (const auto kept = context.cache ? context.cache->find<Tensor>(key) : nullptr) return *kept;
  Tensor made = make();
  if (context.cache) context.cache->keep(key, std::make_shared<Tensor>(made), made.byte_size());
  return made;
}

// Keys would otherwise grow with the length of a chain.
std::string digest_of(const std::string& text) {
  const std::hash<std::string> hash;
  return fmt::format("step {:016x}{:016x}", hash(text), hash("'" + text));
}

double bytes_of(const Spec& spec) {
  return static_cast<double>(element_count(spec.shape.dims())) * size_of(spec.dtype);
}

}  // namespace

// A step's key depends on no values, so a result can be recognised after those before it are gone.
class Engine::Pass {
 public:
  Pass(Engine& engine, const Workspace& workspace, const Context& context)
      : latest_(engine.latest_), workspace_(workspace), context_(context), plans_(plan_workspace(workspace)) {
    for (const Step& step : workspace.steps) {
      Task& task = tasks_[step.id] = {&step, &plans_.at(step.id)};
      if (task.plan->signature) task.key = key_of(step, *task.plan->signature);
    }
    std::erase_if(latest_, [this](const auto& entry) { return !tasks_.contains(entry.first); });
  }

  void run(const Demand& demand, const Report& report) {
    choose_kept(demand);
    for (std::size_t i = workspace_.steps.size(); i-- > 0;)
      find_at_hand(tasks_.at(workspace_.steps[i].id), demand.checks_the_rest);
    const std::set<NodeId> urgent = workspace_.needed_for(demand.first);
    for (const bool is_urgent : {true, false}) {
      for (const Step& step : workspace_.steps) {
        Task& task = tasks_.at(step.id);
        if (urgent.contains(step.id) == is_urgent && (task.is_due || demand.checks_the_rest))
          report(step.id, finish(task));
      }
    }
  }

 private:
  struct Task {
    const Step* step = nullptr;
    const StepPlan* plan = nullptr;
    std::string key;
    bool is_kept = false;
    bool is_due = false;
    bool reads_inputs = false;
    int readers = 0;  ///< The steps that have yet to read `output`.
    Tensor output;
  };

  Task* task_of(const Binding& binding) {
    const auto* id = std::get_if<NodeId>(&binding);
    return id && tasks_.contains(*id) ? &tasks_.at(*id) : nullptr;
  }

  Tensor tensor_of(const Binding& binding) {
    if (const Task* task = task_of(binding)) return task->output;
    if (const auto* id = std::get_if<NodeId>(&binding)) return workspace_.tensor(*id)->tensor;
    return std::holds_alternative<Tensor>(binding) ? std::get<Tensor>(binding) : Tensor();
  }

  std::string key_of(const Step& step, const Signature& signature, int input_left_out = -1) {
    std::string key = fmt::format("{} on {}", step.op->name, backend_of(context_).name());
    for (const auto& [name, text] : signature.arguments()) key += fmt::format(" {}={}", name, text);
    for (int i = 0; i < std::ssize(step.inputs); ++i) {
      if (i == input_left_out) continue;
      const std::optional<Pattern> pattern = pattern_of(step, signature, i);
      const Task* source = task_of(step.inputs[i]);
      key += " #" + (pattern ? pattern_text(*pattern)
                             : (source ? source->key : std::to_string(tensor_of(step.inputs[i]).id())));
    }
    const Reading& reading = step.reading;
    return digest_of(fmt::format("{} read {} {} {}", key, static_cast<int>(reading.axes),
                                 reading.x_first ? int{*reading.x_first} : -1, reading.ignores_names));
  }

  void choose_kept(const Demand& demand) {
    std::set<NodeId> wanted = demand.others;
    wanted.insert(demand.first);
    for (const NodeId id : wanted) {
      if (!tasks_.contains(id)) continue;
      tasks_.at(id).is_kept = true;
      for (const Binding& input : tasks_.at(id).step->inputs) {
        if (Task* source = task_of(input)) source->is_kept = true;
      }
    }
    double room = demand.checks_the_rest ? kBytesKeptUnasked : -1;
    for (std::size_t i = workspace_.steps.size(); i-- > 0;) {
      const Step* step = &workspace_.steps[i];
      Task& task = tasks_.at(step->id);
      if (const double bytes = task.is_kept ? 0 : bytes_held_by(task); !task.is_kept && bytes <= room) {
        room -= bytes;
        task.is_kept = true;
      }
      if (!task.is_kept && latest_.contains(step->id)) latest_[step->id].result = {};
    }
  }

  // A result holds on to its inputs too.
  double bytes_held_by(const Task& task) {
    if (!task.plan->signature) return 0;
    const Signature& signature = *task.plan->signature;
    double bytes = bytes_of(signature.output);
    for (int i = 0; i < std::ssize(task.step->inputs); ++i) {
      if (task_of(task.step->inputs[i]) || pattern_of(*task.step, signature, i))
        bytes += bytes_of(signature.spec(i));
    }
    return bytes;
  }

  // Later steps come first, so each knows by now whether it will be read.
  void find_at_hand(Task& task, bool checks_changes) {
    const auto latest = latest_.find(task.step->id);
    const bool is_unchanged = latest != latest_.end() && latest->second.key == task.key;
    task.is_due = task.is_kept || task.readers > 0 || (checks_changes && !is_unchanged);
    if (!task.is_due) return;
    if (is_unchanged) task.output = latest->second.result.output;
    if (task.output) return;
    if (const auto kept = context_.cache ? context_.cache->find<Tensor>(task.key) : nullptr)
      task.output = *kept;
    task.reads_inputs = task.is_kept || !task.output;
    for (const Binding& input : task.step->inputs) {
      if (Task* source = task.reads_inputs ? task_of(input) : nullptr) ++source->readers;
    }
  }

  StepResult finish(Task& task) {
    const NodeId id = task.step->id;
    StepResult result{.error = task.plan->error};
    try {
      if (!result.error)
        result = task.reads_inputs ? compute(task, task.plan->signature.value()) : latest_[id].result;
    } catch (const Error& error) {
      result.error = error;
      task.output = {};
    }
    for (const Binding& input : task.step->inputs) {
      if (Task* source = task.reads_inputs ? task_of(input) : nullptr; source && --source->readers == 0)
        source->output = {};
    }
    if (task.readers == 0) task.output = {};
    if (result.error) {
      latest_.erase(id);
      return result;
    }
    latest_[id].key = task.key;
    return latest_[id].result = task.is_kept ? result : StepResult();
  }

  Tensor input_of(const Step& step, const Signature& signature, int input) {
    const std::optional<Pattern> pattern = pattern_of(step, signature, input);
    if (!pattern) return tensor_of(step.inputs[input]);
    const Latest& latest = latest_[step.id];
    if (latest.result.output && input < std::ssize(latest.patterns) && latest.patterns[input] == pattern)
      return latest.result.call.inputs[input];
    return cached(context_, pattern_text(*pattern), [&] { return make_pattern(*pattern, context_); });
  }

  // A drag moves one place among many.
  static Call with_earlier_run(Call call, const Latest& latest, const std::string& key_but_places) {
    if (key_but_places.empty() || key_but_places != latest.key_but_places || !latest.result.output)
      return call;
    const int input = places_input(*call.op);
    const Tensor& places = latest.result.call.inputs[input];
    if (places.dtype() == call.inputs[input].dtype() && places.dims() == call.inputs[input].dims())
      call.earlier =
          std::make_shared<EarlierRun>(EarlierRun{places, latest.result.output, latest.result.call.blank});
    return call;
  }

  StepResult compute(Task& task, const Signature& signature) {
    const Step& step = *task.step;
    StepResult result{.call = {signature, {}}};
    std::vector<std::optional<Pattern>> patterns;
    for (int i = 0; i < std::ssize(step.inputs); ++i) {
      Tensor input = input_of(step, signature, i);
      if (!input && signature.specs[i])
        refuse(step.op->inputs[i].name, "{} has no result", workspace_.label(step.inputs[i]));
      if (i == places_input(*step.op)) input = read_places(input, step.reading, signature);
      result.call.inputs.push_back(input);
      patterns.push_back(pattern_of(step, signature, i));
    }
    mask_padding(result.call);
    const auto start = std::chrono::steady_clock::now();
    const int places = places_input(*step.op);
    std::string key_but_places = places < 0 ? "" : key_of(step, signature, places);
    if (!task.output) {
      task.output = cached(context_, task.key, [&] {
        return fovea::run(with_earlier_run(result.call, latest_[step.id], key_but_places), context_);
      });
    }
    latest_[step.id].key_but_places = std::move(key_but_places);
    result.output = task.output;
    result.milliseconds =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    latest_[step.id].patterns = std::move(patterns);
    return result;
  }

  std::map<NodeId, Latest>& latest_;
  const Workspace& workspace_;
  const Context& context_;
  Plans plans_;
  std::map<NodeId, Task> tasks_;
};

void Engine::evaluate(const Workspace& workspace, const Demand& demand, const Context& context,
                      const Report& report) {
  Pass(*this, workspace, context).run(demand, report);
}

Tensor compute_node(const Workspace& workspace, NodeId node, const Context& context) {
  Tensor values = workspace.tensor(node) ? workspace.tensor(node)->tensor : Tensor();
  Engine().evaluate(workspace, {.first = node, .checks_the_rest = false}, context,
                    [&](NodeId id, const StepResult& result) {
                      if (result.error) refuse(workspace.label(id), "{}", result.error->what());
                      if (id == node) values = result.output;
                    });
  return values;
}

}  // namespace fovea
