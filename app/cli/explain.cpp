#include "app/cli/shared.h"
#include "app/common/explanation_report.h"
#include "core/analysis/lineage.h"
#include "core/base/error.h"
#include "core/op/run.h"

namespace fovea::cli {
namespace {

void explain_output(const Invocation& invocation, const std::vector<StepResult>& links) {
  const Dims at = parse_index("at", invocation.has("at") ? invocation.flags.at("at") : "");
  print_report(invocation, explanation_report(links, at, invocation.context));
}

// The first link that is given an input of this name; with no name, the first link's main input.
std::pair<std::size_t, int> given_input(const Chain& chain, const std::string& name) {
  for (std::size_t link = 0; link < chain.size(); ++link) {
    if (chain[link].inputs.contains(name)) return {link, chain[link].op->input_named(name)};
  }
  const Op& first = *chain[0].op;
  const int input = name.empty() ? first.main_input() : first.input_named(name);
  if (input < 0) refuse("from", "{} has no such input", chain_name(chain));
  return {0, input};
}

void explain_input(const Invocation& invocation, const std::vector<StepResult>& links) {
  const std::string& text = invocation.flags.at("from");
  const auto colon = text.find(':');
  const bool named = colon != std::string::npos;
  const auto [link, input] =
      given_input(invocation.chain, named ? replace_all(text.substr(0, colon), "-", "_") : "");
  const Dims at = parse_index("from", named ? text.substr(colon + 1) : text);
  const Influence influence = trace_chain_forward(links, link, input, at, invocation.context);
  Json feeds = Json::array();
  for (const Box& box : influence.outputs) feeds.push_back({{"start", box.start}, {"stop", box.stop}});
  print_report(invocation, {{{"value", json_number(links[link].call.inputs[input].at(at))},
                             {"feeds", feeds},
                             {"steps", influence.steps}},
                            influence.steps});
}

int run_explain(const Invocation& invocation) {
  if (invocation.has("at") && invocation.has("from")) fail("explain takes --at or --from, not both");
  const std::vector<Call> calls = load_chain(invocation.chain, invocation.context);
  if (const Shape& shape = calls.back().output.shape;
      !invocation.has("at") && !invocation.has("from") && shape.rank() > 0)
    refuse("at", "is required; it takes an index into the output, whose shape is {}", shape.text());
  (invocation.has("from") ? explain_input : explain_output)(invocation,
                                                            run_each_link(calls, invocation.context));
  return kSuccess;
}

}  // namespace

Command explain_command() {
  return {.name = "explain",
          .summary = "Tell where an output element came from, or where an input element goes.",
          .op_inputs = OpInputs::tensors,
          .takes_chains = true,
          .flags = {{"at", "I,J,...", "The output element to explain."},
                    {"from", "[INPUT:]I,J,...", "An input element; lists the output elements that it feeds."},
                    json_flag(),
                    backend_flag()},
          .run = run_explain};
}

}  // namespace fovea::cli
