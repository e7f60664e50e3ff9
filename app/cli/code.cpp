#include <fmt/core.h>

#include "app/cli/shared.h"
#include "core/code/snippets.h"
#include "core/io/literal.h"

namespace fovea::cli {
namespace {

int print_code(const Invocation& invocation) {
  const Language chosen = parse_language(invocation.flags.at("for"), "for");
  Workspace workspace;
  const NodeId id = add_chain(workspace, invocation.chain, invocation.context);
  fmt::print("{}", snippet(workspace, id, chosen));
  return kSuccess;
}

}  // namespace

Command code_command() {
  return {.name = "code",
          .summary = "Print a call as a command, as C++ or as Python.",
          .op_inputs = OpInputs::tensors,
          .takes_chains = true,
          .flags = {{"for", "LANGUAGE",
                     "The last is Python with the library that a convention names. Takes command, cpp, "
                     "tensorflow, pytorch or library.",
                     true}},
          .run = print_code};
}

}  // namespace fovea::cli
