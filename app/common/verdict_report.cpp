#include "app/common/verdict_report.h"

#include "core/engine/chain.h"
#include "core/io/literal.h"
#include "core/ops/registry.h"

namespace fovea {

namespace {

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

}  // namespace

void Question::add_clue(const std::string& name, const Tensor& tensor) {
  mystery.others[name] = tensor;
  if (std::ranges::any_of(all_ops(), [&](const Op& op) { return op.input_named(name) == 0; }))
    mystery.input = tensor;
}

Report verdict_report(const Question& question, const Verdict& verdict) {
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
  return {{{"matches", matches}, {"nearest", nearest}, {"notes", verdict.notes}, {"advice", verdict.advice}},
          lines};
}

}  // namespace fovea
