#include "core/op/op.h"

#include <algorithm>

namespace fovea {

int Op::main_input() const {
  const auto found = std::ranges::find(inputs, InputKind::data, &Input::kind);
  return found == inputs.end() ? -1 : static_cast<int>(found - inputs.begin());
}

int Op::input_named(std::string_view input_name) const {
  const auto found = std::ranges::find(inputs, input_name, &Input::name);
  return found == inputs.end() ? -1 : static_cast<int>(found - inputs.begin());
}

const Param* Op::param_named(std::string_view param_name) const {
  const auto found = std::ranges::find(params, param_name, &Param::name);
  return found == params.end() ? nullptr : &*found;
}

const Param* Op::param_of(ParamKind kind) const {
  const auto found = std::ranges::find(params, kind, &Param::kind);
  return found == params.end() ? nullptr : &*found;
}

Arguments Signature::arguments() const {
  Arguments arguments;
  for (const Param& param : op->params) {
    if (const auto text = param.write(parsed_options)) arguments[param.name] = *text;
  }
  return arguments;
}

const std::string& size_culprit(const Op& op) {
  return op.sized_by.empty() ? op.inputs[0].name : op.sized_by;
}

Explanation explain_copy(const Call& call, Index source) {
  const Box box = Box::of_element(unflatten(call.inputs[0].dims(), source));
  return {.value = call.inputs[0].flat_at(source),
          .origin = "copied from " + call.op->inputs[0].name + box.text(),
          .sources = {{0, box}}};
}

Tolerance tolerance_of(const Signature& signature) {
  const Op& op = *signature.op;
  const std::optional<Tolerance> special =
      op.special_tolerance ? op.special_tolerance(signature) : std::nullopt;
  return special.value_or(scaled_tolerance(op.tolerance, signature.output.dtype));
}

}  // namespace fovea
