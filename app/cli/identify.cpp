#include "core/identify/identify.h"

#include <set>

#include "app/cli/shared.h"
#include "app/common/verdict_report.h"
#include "core/base/error.h"
#include "core/offers/identification.h"
#include "core/ops/registry.h"

namespace fovea::cli {
namespace {

// Every input and parameter of every op that can be identified.
std::vector<Flag> clue_flags() {
  std::vector<Flag> flags;
  std::set<std::string> named = {"input"};
  for (const Op& op : all_ops()) {
    if (!op.offer<Identification>()) continue;
    for (const Input& input : op.inputs) {
      if (named.insert(input.name).second)
        flags.push_back({input.name, "TENSOR", &input == op.inputs.data() ? "As --input." : input.help});
    }
  }
  for (const Op& op : all_ops()) {
    if (!op.offer<Identification>()) continue;
    for (const Param& param : op.params) {
      if (named.insert(param.name).second)
        flags.push_back({param.name, "VALUE", "Kept fixed; see fovea run " + op.name + " --help."});
    }
  }
  return flags;
}

Question read_question(const Invocation& invocation) {
  Question question;
  Mystery& mystery = question.mystery;
  const auto load = [&](const std::string& flag) {
    Tensor tensor = load_flag(flag, invocation.flags.at(flag), invocation.context);
    question.arguments_by_tensor[tensor.id()] = invocation.flags.at(flag);
    return tensor;
  };
  if (invocation.has("op")) mystery.op = &op_named(invocation.flags.at("op"));
  if (invocation.has("seeds")) mystery.seeds = parse_seeds(invocation.flags.at("seeds"));
  mystery.observed = load("observed");
  if (invocation.has("input")) mystery.input = load("input");
  for (const Flag& flag : clue_flags()) {
    if (!invocation.has(flag.name)) continue;
    if (flag.value != "TENSOR") {
      mystery.fixed[flag.name] = invocation.flags.at(flag.name);
      continue;
    }
    question.add_clue(flag.name, load(flag.name));
  }
  return question;
}

int run_identify(const Invocation& invocation) {
  const Question question = read_question(invocation);
  const Verdict verdict = identify(question.mystery, invocation.context);
  print_report(invocation, verdict_report(question, verdict));
  return verdict.matches.empty() ? kComparisonFailed : kSuccess;
}

}  // namespace

Command identify_command() {
  Command command{
      .name = "identify",
      .summary = "Find the ops, conventions and parameters that give an observed result.",
      .flags = {{"observed", "TENSOR", "The result from elsewhere.", true},
                {"input", "TENSOR",
                 "The first input of whichever op is tried; leave it out for a random fill."},
                {"op", "OP", "Try only this op, with the usual steps around it."},
                {"seeds", "LO,HI", "The seeds to search for a random fill, up to 2^32. [0,1048576]"},
                json_flag()},
      .run = run_identify};
  for (const Flag& flag : clue_flags()) command.flags.push_back(flag);
  return command;
}

}  // namespace fovea::cli
