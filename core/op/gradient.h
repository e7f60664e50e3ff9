#pragma once

#include "core/op/op.h"

// How a gradient op's inputs and parameters answer to those of its forward op.
namespace fovea {

/// The parameter `wrt`, which a gradient op has if it can differentiate for more than one input.
Param wrt_param(const Lines& inputs);

/// The name, in the forward op, of the input that this call differentiates for.
std::string wrt_of(const Signature& gradient);

/// The position of the input that takes the gradient of the forward output.
int upstream_input(const Op& gradient);

/// The position of the input that stands for the forward op's input of this name, or -1.
int input_standing_for(const Op& gradient, std::string_view forward_input);

/// Those that the op has a parameter for.
Arguments arguments_taken_by(const Op& op, Arguments arguments);

/// One value for each of the forward op's inputs, from one for each of the gradient op's.
template <class Value>
std::vector<Value> forward_inputs(const Op& gradient, const Op& forward, const std::vector<Value>& values) {
  std::vector<Value> picked;
  picked.reserve(forward.inputs.size());
  for (const Input& input : forward.inputs)
    picked.push_back(values[input_standing_for(gradient, input.name)]);
  return picked;
}

/// The other way. Inputs that the forward op lacks are left empty.
template <class Value>
std::vector<Value> gradient_inputs(const Op& gradient, const Op& forward, const std::vector<Value>& values) {
  std::vector<Value> placed(gradient.inputs.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    placed[input_standing_for(gradient, forward.inputs[i].name)] = values[i];
  return placed;
}

}  // namespace fovea
