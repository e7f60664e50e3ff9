#include "core/op/run.h"

#include <cstring>
#include "core/base/error.h"
#include "core/op/backend.h"
#include "core/tensor/layout.h"
#include "core/tensor/mapped_file.h"

namespace fovea {
namespace {

std::any parse_options(const Op& op, const Arguments& arguments, Unknowns unknowns) {
  std::any options = op.default_options;
  for (const auto& [name, text] : arguments) {
    const Param* param = op.param_named(name);
    if (!param) refuse(name, "{} has no such parameter", op.name);
    param->read(text, unknowns, options);
  }
  for (const Param& param : op.params) {
    if (param.required && !arguments.contains(param.name)) {
      refuse(param.name, "is required; it takes {}", param.accepted_text());
    }
  }
  return options;
}

Specs specs_of(const std::vector<Tensor>& inputs) {
  Specs specs;
  for (const Tensor& input : inputs) specs.push_back(input ? std::optional(input.spec()) : std::nullopt);
  return specs;
}

Call checked_call(const Op& op, Specs specs, std::vector<Tensor> inputs, const Arguments& arguments) {
  inputs.resize(std::max(inputs.size(), op.inputs.size()));
  specs.resize(inputs.size());
  if (op.read_inputs) op.read_inputs(op, arguments, specs, inputs);
  return {plan(op, std::move(specs), arguments), std::move(inputs)};
}

bool is_blank_at(const Call& call, const Dims& at) {
  const Dims& dims = call.output.shape.dims();
  return call.blank && call.is_blank(flat_index(dims, at) / (element_count(dims) / std::ssize(*call.blank)));
}

void require_inside(const Tensor& tensor, const Dims& at, std::string_view culprit, std::string_view name) {
  if (is_inside(tensor.dims(), at)) return;
  refuse(culprit, "{} is not an element of {}, whose shape is {}", index_text(at), name,
         tensor.spec().shape.text());
}

}  // namespace

Signature infer(const Op& op, Specs specs, const Arguments& arguments, Unknowns unknowns) {
  if (specs.size() > op.inputs.size())
    fail("{} takes {} inputs, not {}", op.name, op.inputs.size(), specs.size());
  specs.resize(op.inputs.size());
  for (std::size_t i = 0; i < specs.size(); ++i) {
    const Input& input = op.inputs[i];
    if (!specs[i] && !input.is_optional) refuse(input.name, "is required. {}", input.help);
  }
  Signature signature{&op, std::move(specs), parse_options(op, arguments, unknowns)};
  signature.output = op.shape_rule(signature);
  signature.output.table = {};
  signature.output.boxes = nullptr;
  signature.output.report = nullptr;
  if (const int data = op.main_input(); data >= 0)
    inherit_image_facts(signature.spec(data), signature.output);
  if (signature.output.files && op.keeps_batch && !op.keeps_batch(signature))
    signature.output.files = nullptr;
  return signature;
}

Signature infer_from_text(const Op& op, const std::map<std::string, std::string>& shapes,
                          const Arguments& arguments) {
  Specs specs;
  for (const Input& input : op.inputs) {
    const auto text = shapes.find(input.name);
    specs.push_back(text == shapes.end()
                        ? std::nullopt
                        : std::optional(Spec{.shape = Shape::parse(text->second, input.name)}));
  }
  return infer(op, specs, arguments, Unknowns::allowed);
}

Signature infer_on(const Op& op, const Spec& data, const Arguments& arguments) {
  Specs specs(op.inputs.size(), Spec{});
  specs[op.main_input()] = data;
  return infer(op, specs, arguments);
}

Signature plan(const Op& op, Specs specs, const Arguments& arguments) {
  Signature signature = infer(op, std::move(specs), arguments);
  require_allocatable(signature.output, size_culprit(op));
  return signature;
}

Call make_call(const Op& op, std::vector<Tensor> inputs, const Arguments& arguments) {
  Specs specs = specs_of(inputs);
  return checked_call(op, std::move(specs), std::move(inputs), arguments);
}

Call make_call_after(const Spec& first, const Op& op, std::vector<Tensor> inputs,
                     const Arguments& arguments) {
  Specs specs = specs_of(inputs);
  specs.at(0) = first;
  return checked_call(op, std::move(specs), std::move(inputs), arguments);
}

Tensor run(const Call& call, const Context& context) {
  const Backend& backend = backend_of(context);
  require_available(backend);
  if (call.op->check_values && !backend.finds_sound(call, context)) call.op->check_values(call, context);
  TensorBuilder out(call.output, size_culprit(*call.op));
  try {
    Tensor output = out.size() == 0 ? out.finish() : backend.compute(call, out, context);
    for (std::size_t i = 0; i < call.inputs.size(); ++i)
      require_intact(call.inputs[i], call.op->inputs[i].name);
    return call.blank ? with_blocks_zeroed(output, *call.blank) : output;
  } catch (const std::bad_alloc&) {
    refuse(size_culprit(*call.op), "the system has no memory left to calculate {}", spec_text(call.output));
  }
}

Tensor with_blocks_zeroed(const Tensor& tensor, const std::vector<bool>& marks) {
  TensorBuilder copy(tensor.spec(), "the padded places");
  const Index bytes = tensor.byte_size() / std::ssize(marks);
  std::memcpy(copy.bytes(), tensor.bytes(), tensor.byte_size());
  for (Index i = 0; i < std::ssize(marks); ++i) {
    if (marks[i]) std::memset(copy.bytes() + i * bytes, 0, bytes);
  }
  return copy.finish();
}

Tensor run_with_options(const Op& op, std::vector<Tensor> inputs, std::any options, const Context& context) {
  // The trip through text applies the same limits to a C++ caller as to a flag or a form.
  const Arguments arguments = Signature{.op = &op, .parsed_options = std::move(options)}.arguments();
  return run(make_call(op, std::move(inputs), arguments), context);
}

Explanation explain(const Call& call, const Tensor& output, const Dims& at, const Context& context) {
  require_inside(output, at, "at", "the output");
  Explanation explanation =
      is_blank_at(call, at) ? Explanation{output.at(at), "since its place is padding after the path's end"}
                            : call.op->explain(call, at, context);
  const Scalar actual = output.at(at);
  if (actual != explanation.value) {
    explanation.add({"", fmt::format("These steps round to {}; {} gave {}.", explanation.value.text(),
                                     backend_of(context).name(), actual.text())});
  }
  explanation.value = actual;
  const std::string headline =
      fmt::format("output{} = {}, {}", index_text(at), actual.text(), explanation.origin);
  explanation.steps.insert(explanation.steps.begin(), {headline, ""});
  return explanation;
}

Influence trace_forward(const Call& call, int input, const Dims& at) {
  constexpr std::size_t kMostListed = 12;
  const std::string& name = call.op->inputs[input].name;
  if (!call.inputs[input]) refuse("from", "{} was not given", name);
  require_inside(call.inputs[input], at, "from", name);
  Influence influence;
  if (element_count(call.output.shape.dims()) > 0) influence.outputs = call.op->feeds(call, input, at);
  std::erase_if(influence.outputs, [&](const Box& box) { return is_blank_at(call, box.start); });
  influence.steps = {fmt::format("{}{} = {} {}", name, index_text(at), call.inputs[input].at(at).text(),
                                 influence.outputs.empty() ? "feeds no output element." : "feeds")};
  for (std::size_t i = 0; i < std::min(influence.outputs.size(), kMostListed); ++i) {
    influence.steps.push_back("  output" + influence.outputs[i].text());
  }
  if (influence.outputs.size() > kMostListed) {
    influence.steps.push_back(fmt::format("  and {} more", influence.outputs.size() - kMostListed));
  }
  return influence;
}

}  // namespace fovea
