#include "app/cli/shared.h"
#include "core/base/error.h"
#include "core/op/run.h"

namespace fovea::cli {
namespace {

void report(const Invocation& invocation, const Scalar& value, const std::string& key, const Json& boxes,
            const Lines& steps) {
  if (!invocation.has("json")) return print_lines(steps);
  print_json({{"value", json_number(value)}, {key, boxes}, {"steps", steps}});
}

void explain_output(const Invocation& invocation, const Call& call) {
  const Dims at = parse_index("at", invocation.has("at") ? invocation.flags.at("at") : "");
  const Explanation explanation = explain(call, run(call, invocation.context), at, invocation.context);
  Json sources = Json::array();
  for (const Source& source : explanation.sources) {
    sources.push_back({{"input", call.op->inputs[source.input].name},
                       {"start", source.box.start},
                       {"stop", source.box.stop}});
  }
  report(invocation, explanation.value, "sources", sources, explanation.steps);
}

void explain_input(const Invocation& invocation, const Call& call) {
  const std::string& text = invocation.flags.at("from");
  const auto colon = text.find(':');
  const bool named = colon != std::string::npos;
  const int input = named ? call.op->input_named(replace_all(text.substr(0, colon), "-", "_"))
                          : call.op->input_with(InputRole::data);
  if (input < 0) refuse("from", "{} has no such input", call.op->name);
  const Dims at = parse_index("from", named ? text.substr(colon + 1) : text);
  if (call.op->check_values) call.op->check_values(call, invocation.context);
  const Influence influence = trace_forward(call, input, at);
  Json feeds = Json::array();
  for (const Box& box : influence.outputs) feeds.push_back({{"start", box.start}, {"stop", box.stop}});
  report(invocation, call.inputs[input].at(at), "feeds", feeds, influence.steps);
}

}  // namespace

Command explain_command() {
  return {.name = "explain",
          .summary = "Tell where an output element came from, or where an input element goes.",
          .op_inputs = OpInputs::tensors,
          .flags = {{"at", "I,J,...", "The output element to explain."},
                    {"from", "[INPUT:]I,J,...", "An input element; lists the output elements that it feeds."},
                    json_flag(),
                    backend_flag()},
          .run = [](const Invocation& invocation) {
            if (invocation.has("at") && invocation.has("from"))
              fail("explain takes --at or --from, not both");
            const Call call = load_call(invocation);
            if (!invocation.has("at") && !invocation.has("from") && call.output.shape.rank() > 0) {
              refuse("at", "is required; it takes an index into the output, whose shape is {}",
                     call.output.shape.text());
            }
            (invocation.has("from") ? explain_input : explain_output)(invocation, call);
            return kSuccess;
          }};
}

}  // namespace fovea::cli
