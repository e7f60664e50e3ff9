#pragma once

#include <functional>

#include "core/engine/workspace.h"

namespace fovea {

/// A step's output with the call that gave it, or else an error.
struct StepResult {
  Call call;
  Tensor output;
  std::optional<Error> error;
  double milliseconds = 0;
};

/// Computes workspaces, doing again only what an edit has touched. For one thread at a time.
class Engine {
 public:
  using Report = std::function<void(NodeId, const StepResult&)>;

  /// Reports every step, with `urgent` and the steps it needs first. Earlier results are kept in the
  /// context's cache, if it has one. Throws Cancelled.
  void evaluate(const Workspace& workspace, NodeId urgent, const Context& context, const Report& report);

 private:
  struct Latest {
    std::string key;
    StepResult result;
  };

  StepResult compute(const Workspace& workspace, const Step& step, const Signature& signature,
                     const Context& context);
  Tensor tensor_of(const Workspace& workspace, const Binding& binding) const;

  // Kept beside the cache, so that a result too large for it is still not computed twice.
  std::map<NodeId, Latest> latest_;
};

}  // namespace fovea
