#include <fmt/core.h>

#include "app/cli/shared.h"
#include "core/code/reference_page.h"
#include "core/ops/registry.h"

namespace fovea::cli {
namespace {

Json op_json(const Op& op) {
  Json inputs = Json::array();
  for (const Input& input : op.inputs) inputs.push_back(input.name);
  Json params = Json::array();
  for (const Param& param : op.params)
    params.push_back(
        {{"name", param.name}, {"takes", param.accepted_text()}, {"default", default_text(op, param)}});
  return {{"name", op.name},
          {"family", op.family},
          {"summary", op.summary},
          {"inputs", inputs},
          {"params", params}};
}

int list_ops(const Invocation& invocation) {
  const Op* only = invocation.words.empty() ? nullptr : &op_named(invocation.words[0]);
  if (invocation.has("json")) {
    Json ops = Json::array();
    for (const Op& op : all_ops()) ops.push_back(op_json(op));
    print_json(only ? op_json(*only) : Json{{"ops", ops}});
  } else if (only) {
    fmt::print("{}", reference_page(*only));
  } else {
    for (const Op& op : all_ops()) fmt::print("{:<28}{}\n", op.name, op.summary);
  }
  return kSuccess;
}

}  // namespace

Command ops_command() {
  return {.name = "ops",
          .summary = "List the ops, or print one op's reference page.",
          .words = "[OP]",
          .most_words = 1,
          .flags = {json_flag()},
          .reads_tensors = false,
          .run = list_ops};
}

}  // namespace fovea::cli
