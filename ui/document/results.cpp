#include "ui/document/results.h"

namespace fovea::ui {

Results::Results(Document& document, const Backend& backend) : document_(document), backend_(&backend) {
  connect(&document, &Document::changed, this,
          [this] { document_.workspace() != requested_ ? compute() : follow_demand(); });
  connect(&document, &Document::replaced, this, [this] {
    held_.clear();
    requested_ = {};
    complete_ = true;
    job_.cancel();
  });
  patience_.setSingleShot(true);
  patience_.setInterval(120);
  connect(&patience_, &QTimer::timeout, this, [this] {
    if (looks_stale()) emit changed();
  });
  connect(&job_, &Job::settled, this, [this] {
    if (stopped()) emit changed();
  });
}

void Results::hold(const QObject* holder, std::set<NodeId> steps) {
  if (steps.empty()) return void(holds_.erase(holder));
  holds_[holder] = std::move(steps);
  follow_demand();
}

Demand Results::demand() const {
  Demand wanted{document_.current()};
  for (const auto& hold : holds_) wanted.others.insert(hold.second.begin(), hold.second.end());
  return wanted;
}

void Results::follow_demand() {
  const Demand wanted = demand();
  if (wanted.first == demanded_.first && wanted.others == demanded_.others) return;
  std::vector<Binding> needed(wanted.others.begin(), wanted.others.end());
  needed.emplace_back(wanted.first);
  if (const Step* step = document_.current_step())
    needed.insert(needed.end(), step->inputs.begin(), step->inputs.end());
  const auto is_lacking = [this](const Binding& binding) {
    const auto* id = std::get_if<NodeId>(&binding);
    return id && requested_.step(*id) && !is_fresh(*id);
  };
  if (!stopped() && std::ranges::any_of(needed, is_lacking)) compute();
}

void Results::set_backend(const Backend& backend) {
  backend_ = &backend;
  compute();
  emit changed();
}

const StepResult* Results::of(NodeId step) const {
  const auto found = held_.find(step);
  return found == held_.end() ? nullptr : &found->second.result;
}

const StepResult* Results::current() const {
  const StepResult* result = of(document_.current());
  return result && result->output ? result : nullptr;
}

Tensor Results::tensor_of(NodeId id) const {
  if (const LoadedTensor* loaded = document_.workspace().tensor(id)) return loaded->tensor;
  return of(id) ? of(id)->output : Tensor();
}

bool Results::is_fresh(NodeId step) const {
  return held_.contains(step) && held_.at(step).revision == revision_;
}

void Results::compute() {
  if (!job_.busy()) patience_.start();
  requested_ = document_.workspace();
  demanded_ = demand();
  complete_ = false;
  std::erase_if(held_, [this](const auto& entry) { return !requested_.step(entry.first); });
  const auto receive = [this, revision = ++revision_](NodeId step, const StepResult& result) {
    if (!requested_.step(step)) return;
    if (!result.output && !result.error) {
      if (held_.erase(step) > 0) emit changed();
      return;
    }
    if (step == document_.current()) patience_.start();
    held_.insert_or_assign(step, Held{result, revision});
    emit changed();
  };
  const auto finish = [this, revision = revision_] { complete_ = revision == revision_; };
  job_.stream([=, engine = engine_, workspace = requested_, demand = demanded_, backend = backend_](
                  Context context, const Job::Post& post) {
    context.backend = backend;
    engine->evaluate(workspace, demand, context,
                     [&](NodeId step, const StepResult& result) { post([=] { receive(step, result); }); });
    post(finish);
  });
}

}  // namespace fovea::ui
