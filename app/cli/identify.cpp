#include "core/identify/identify.h"

#include <set>

#include "app/cli/shared.h"
#include "core/base/error.h"
#include "core/io/literal.h"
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

struct Question {
  Mystery mystery;
  std::map<std::uint64_t, std::string> arguments_by_tensor;
};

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
    mystery.others[flag.name] = load(flag.name);
    if (std::ranges::any_of(all_ops(), [&](const Op& op) { return op.input_named(flag.name) == 0; }))
      mystery.input = mystery.others[flag.name];
  }
  return question;
}

Chain chain_of(const Recipe& steps, const Question& question) {
  Chain chain;
  for (const Move& move : steps) {
    Link link{move.op, {}, move.arguments};
    for (std::size_t i = chain.empty() ? 0 : 1; i < move.op->inputs.size(); ++i) {
      const Tensor& input = i == 0 ? question.mystery.input : move.inputs.at(i);
      const auto given = question.arguments_by_tensor.find(input.id());
      link.inputs[move.op->inputs[i].name] =
          given == question.arguments_by_tensor.end() ? literal_text(input) : given->second;
    }
    chain.push_back(link);
  }
  return chain;
}

int run_identify(const Invocation& invocation) {
  const Question question = read_question(invocation);
  const Verdict verdict = identify(question.mystery, invocation.context);
  Lines lines;
  const auto describe = [&](const std::vector<Finding>& findings, const std::string& heading) {
    Json list = Json::array();
    if (!heading.empty()) lines.push_back(heading);
    for (const Finding& finding : findings) {
      Lines argv = chain_words(chain_of(finding.steps, question));
      list.push_back({{"op", finding.main().op->name},
                      {"summary", finding.summary},
                      {"max_abs_error", json_number(finding.difference.max_abs_error)},
                      {"mismatches", finding.difference.mismatches},
                      {"argv", argv}});
      for (std::string& word : argv) word = shell_quote(word);
      lines.insert(lines.end(), {finding.summary,
                                 "  " + difference_text(finding.difference, question.mystery.observed.size()),
                                 "  fovea run " + join(argv, " ") + " -o out.npy"});
    }
    return list;
  };
  const Json matches =
      describe(verdict.matches, verdict.matches.empty() ? "No chain of ops reproduces it." : "");
  const Json nearest = describe(verdict.nearest, verdict.nearest.empty() ? "" : "The nearest:");
  lines.insert(lines.end(), verdict.notes.begin(), verdict.notes.end());
  if (!verdict.advice.empty()) lines.push_back(verdict.advice);
  invocation.has("json") ? print_json({{"matches", matches},
                                       {"nearest", nearest},
                                       {"notes", verdict.notes},
                                       {"advice", verdict.advice}})
                         : print_lines(lines);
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
