#include <fmt/core.h>

#include "app/cli/shared.h"
#include "core/code/snippets.h"
#include "core/io/literal.h"

namespace fovea::cli {
namespace {

int print_code(const Invocation& invocation) {
  const Param language{
      .name = "for", .kind = ParamKind::choice, .choices = {"command", "cpp", "tensorflow", "pytorch"}};
  const auto chosen =
      static_cast<Language>(language.parse_integers(invocation.flags.at("for"), Unknowns::refused)[0]);
  const Call call = load_call(invocation);
  Workspace workspace;
  Step step{
      .op = call.op, .arguments = invocation.params, .inputs = std::vector<Binding>(call.inputs.size())};
  for (const auto& [name, argument] : invocation.inputs) {
    const int input = call.op->input_named(name);
    if (names_file(argument)) {
      const TensorFile file = open_tensor_file(argument, invocation.context);
      // The call's own offsets are no longer the table that they may have come from.
      const bool is_offsets = call.op->inputs[input].role == InputRole::offsets;
      const Tensor tensor = is_offsets ? file.entries[0].load(invocation.context) : call.inputs[input];
      step.inputs[input] = workspace.add(
          {.origin = {{file.path}, file.entries[0].name, reading_used(file.path, tensor, invocation.context)},
           .tensor = tensor});
    } else if (const std::optional<Pattern> pattern = parse_pattern(argument)) {
      step.inputs[input] = *pattern;
    } else {
      step.inputs[input] = call.inputs[input];
    }
  }
  const NodeId id = workspace.add(step);
  fmt::print("{}", snippet(workspace, id, chosen));
  return kSuccess;
}

}  // namespace

Command code_command() {
  return {.name = "code",
          .summary = "Print a call as C++, TensorFlow or PyTorch code.",
          .op_inputs = OpInputs::tensors,
          .flags = {{"for", "LANGUAGE", "Takes command, cpp, tensorflow or pytorch.", true}},
          .run = print_code};
}

}  // namespace fovea::cli
