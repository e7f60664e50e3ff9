#pragma once

#include "core/engine/workspace.h"

namespace fovea {

/// A step's output with the call that gave it, or else an error. It has neither if the step works, but its
/// values were not worth their memory.
struct StepResult {
  Call call;
  Tensor output;
  std::optional<Error> error;
  double milliseconds = 0;
};

/// The steps whose values a caller needs. Those of the steps that they read come with them.
struct Demand {
  NodeId first = 0;
  std::set<NodeId> others;
  bool checks_the_rest = true;  ///< Whether steps that none of these needs are computed too.
};

/// Computes workspaces, doing again only what an edit has touched. For one thread at a time.
class Engine {
 public:
  using Report = std::function<void(NodeId, const StepResult&)>;

  /// Reports the steps, starting with those that `demand.first` needs. Steps beyond the demand keep their
  /// values as far as a small budget goes, and otherwise only in the context's cache. Throws Cancelled.
  void evaluate(const Workspace& workspace, const Demand& demand, const Context& context,
                const Report& report);

 private:
  class Pass;

  /// How a step was last computed. The key names its op, parameters and inputs.
  struct Latest {
    std::string key;
    std::string key_but_places;
    std::vector<std::optional<Pattern>> patterns;
    StepResult result;
  };

  // Kept beside the cache, so that a result too large for it is still not computed twice.
  std::map<NodeId, Latest> latest_;
};

/// The values of one tensor or step. Refuses, naming the step, if it or one that it needs fails.
Tensor compute_node(const Workspace& workspace, NodeId node, const Context& context);

}  // namespace fovea
