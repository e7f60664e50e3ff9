#pragma once

#include "core/engine/engine.h"

namespace fovea {

/// One op of a chain. After the first, its first input is the result so far.
struct Link {
  const Op* op = nullptr;
  /// By name, as a command writes them: a file, a literal or a pattern, or for inference a shape.
  std::map<std::string, std::string> inputs;
  Arguments arguments;
};

/// Ops that run one after the other: `A ... then B ...`.
using Chain = std::vector<Link>;

/// The words after `fovea run`. `quote` is applied to each value.
Lines chain_words(const Chain& chain, const std::function<std::string(std::string_view)>& quote = {});
/// "softmax then l2_loss".
std::string chain_name(const Chain& chain);

/// The last link's signature, where the inputs are shapes.
Signature infer_chain(const Chain& chain);

/// Loads the inputs, and validates every link before any is computed. The results so far are null.
std::vector<Call> load_chain(const Chain& chain, const Context& context);

/// Holds no result for longer than the next link needs it.
Tensor run_chain(const std::vector<Call>& calls, const Context& context);
/// Keeps them all, each with its whole call.
std::vector<StepResult> run_each_link(const std::vector<Call>& calls, const Context& context);

/// Adds the chain's files as tensors and its links as steps, and gives the last of those.
NodeId add_chain(Workspace& workspace, const Chain& chain, const Context& context);

}  // namespace fovea
