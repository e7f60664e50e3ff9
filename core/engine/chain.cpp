#include "core/engine/chain.h"

#include "core/io/tensor_file.h"
#include "core/op/run.h"

namespace fovea {
namespace {

// Errors name their link, unless it is the only one.
void for_each_link(const std::vector<const Op*>& ops, const std::function<void(std::size_t)>& work) {
  for (std::size_t i = 0; i < ops.size(); ++i) {
    try {
      work(i);
    } catch (const Error& error) {
      if (ops.size() == 1) throw;
      throw Error(fmt::format("step {} ({}): {}", i + 1, ops[i]->name, error.what()), error.culprit());
    }
  }
}

template <class Links>
std::vector<const Op*> ops_of(const Links& links) {
  std::vector<const Op*> ops;
  ops.reserve(links.size());
  for (const auto& link : links) ops.push_back(link.op);
  return ops;
}

void require_room_for_result(const Link& link) {
  if (link.op->inputs.empty()) fail("it takes no input, so it can only start a chain");
  if (const std::string& first = link.op->inputs[0].name; link.inputs.contains(first))
    refuse(first, "is the result so far, so it cannot be given after then");
}

std::vector<Tensor> load_link_inputs(const Link& link, const Context& context) {
  std::vector<Tensor> inputs(link.op->inputs.size());
  for (const auto& [name, argument] : link.inputs) {
    try {
      inputs[link.op->input_named(name)] = tensor_from_argument(argument, context);
    } catch (const Error& error) {
      refuse(name, "{}", error.what());
    }
  }
  return inputs;
}

Binding binding_of(Workspace& workspace, const std::string& argument, const Tensor& loaded, bool is_places,
                   const Context& context) {
  if (!names_file(argument)) {
    const std::optional<Pattern> pattern = parse_pattern(argument);
    return pattern ? Binding(*pattern) : Binding(loaded);
  }
  const TensorFile file = open_tensor_file(argument, context);
  // A call's own places are no longer the table that they may have come from.
  const Tensor tensor = is_places ? file.entries[0].load(context) : loaded;
  return workspace.add(
      {.origin = {{file.path}, file.entries[0].name, reading_used(file.path, tensor, context)},
       .tensor = tensor});
}

}  // namespace

Lines chain_words(const Chain& chain, const std::function<std::string(std::string_view)>& quote) {
  Lines words;
  const auto add_flag = [&](const std::map<std::string, std::string>& values, const std::string& name) {
    if (values.contains(name))
      words.push_back(flag_of(name) + "=" + (quote ? quote(values.at(name)) : values.at(name)));
  };
  for (const Link& link : chain) {
    if (!words.empty()) words.emplace_back("then");
    words.push_back(link.op->name);
    for (const Input& input : link.op->inputs) add_flag(link.inputs, input.name);
    for (const Param& param : link.op->params) add_flag(link.arguments, param.name);
  }
  return words;
}

std::string chain_name(const Chain& chain) {
  Lines names;
  for (const Link& link : chain) names.push_back(link.op->name);
  return join(names, " then ");
}

Signature infer_chain(const Chain& chain) {
  Signature signature;
  for_each_link(ops_of(chain), [&](std::size_t i) {
    std::map<std::string, std::string> shapes = chain[i].inputs;
    if (i > 0) {
      require_room_for_result(chain[i]);
      shapes[chain[i].op->inputs[0].name] = signature.output.shape.text();
    }
    signature = infer_from_text(*chain[i].op, shapes, chain[i].arguments);
  });
  return signature;
}

std::vector<Call> load_chain(const Chain& chain, const Context& context) {
  std::vector<Call> calls;
  for_each_link(ops_of(chain), [&](std::size_t i) {
    const Link& link = chain[i];
    if (i > 0) require_room_for_result(link);
    const std::vector<Tensor> inputs = load_link_inputs(link, context);
    calls.push_back(i == 0 ? make_call(*link.op, inputs, link.arguments)
                           : make_call_after(calls.back().output, *link.op, inputs, link.arguments));
  });
  return calls;
}

Tensor run_chain(const std::vector<Call>& calls, const Context& context) {
  Tensor result;
  for_each_link(ops_of(calls), [&](std::size_t i) {
    Call call = calls[i];
    if (i > 0) call.inputs[0] = result;
    result = run(call, context);
  });
  return result;
}

std::vector<StepResult> run_each_link(const std::vector<Call>& calls, const Context& context) {
  std::vector<StepResult> results;
  for_each_link(ops_of(calls), [&](std::size_t i) {
    Call call = calls[i];
    if (i > 0) call.inputs[0] = results.back().output;
    results.push_back({call, run(call, context)});
  });
  return results;
}

NodeId add_chain(Workspace& workspace, const Chain& chain, const Context& context) {
  const std::vector<Call> calls = load_chain(chain, context);
  NodeId last = 0;
  for (std::size_t i = 0; i < chain.size(); ++i) {
    const Op& op = *chain[i].op;
    Step step{.op = &op, .arguments = chain[i].arguments, .inputs = std::vector<Binding>(op.inputs.size())};
    if (i > 0) step.inputs[0] = last;
    for (const auto& [name, argument] : chain[i].inputs) {
      const int input = op.input_named(name);
      step.inputs[input] =
          binding_of(workspace, argument, calls[i].inputs[input], input == places_input(op), context);
    }
    last = workspace.add(step);
  }
  return last;
}

}  // namespace fovea
