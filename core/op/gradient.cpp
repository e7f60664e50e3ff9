#include "core/op/gradient.h"

#include <algorithm>

namespace fovea {

Param wrt_param(const Lines& inputs) {
  return {.name = "wrt",
          .kind = ParamKind::choice,
          .help = "The input to differentiate for.",
          .choices = inputs,
          .enum_name = "Wrt"};
}

std::string wrt_of(const Signature& gradient) {
  const Param* chosen = gradient.op->param_named("wrt");
  return chosen ? chosen->write(gradient.parsed_options).value() : gradient.op->wrt.at(0);
}

int upstream_input(const Op& gradient) {
  return static_cast<int>(std::ranges::find(gradient.inputs, InputKind::gradient, &Input::kind) -
                          gradient.inputs.begin());
}

int input_standing_for(const Op& gradient, std::string_view forward_input) {
  const auto renamed = std::ranges::find(gradient.inputs, forward_input, &Input::forward_name);
  return gradient.input_named(renamed == gradient.inputs.end() ? forward_input : renamed->name);
}

Arguments arguments_taken_by(const Op& op, Arguments arguments) {
  std::erase_if(arguments, [&](const auto& argument) { return !op.param_named(argument.first); });
  return arguments;
}

}  // namespace fovea
