#include "app/cli/shared.h"
#include "core/analysis/gradient_check.h"
#include "core/base/error.h"
#include "core/op/gradient.h"
#include "core/ops/registry.h"

namespace fovea::cli {
namespace {

Call gradient_call(const Invocation& invocation) {
  const Link& given = invocation.chain[0];
  const Op& op = *given.op;
  const Op* gradient = gradient_op_of(op);
  if (!gradient) fail("{} has no gradient op to check", op.name);
  // Whichever of the two ops was named, its inputs are read as the forward op's.
  const Op& forward = op_named(gradient->forward);
  Link link{&forward, {}, arguments_taken_by(forward, given.arguments)};
  for (const Input& input : forward.inputs) {
    const std::string& name =
        &op == gradient ? op.inputs[input_standing_for(op, input.name)].name : input.name;
    if (given.inputs.contains(name)) link.inputs[input.name] = given.inputs.at(name);
  }
  // A gradient op has flags of its own for these.
  const auto value_of = [&](const std::string& flag, const auto& values, const std::string& name) {
    return invocation.has(flag) ? invocation.flags.at(flag) : (values.contains(name) ? values.at(name) : "");
  };
  const std::string grad = value_of("grad", given.inputs, gradient->inputs[upstream_input(*gradient)].name);
  if (invocation.has("gradient") && grad.empty())
    refuse("grad", "is required with --gradient: it is the upstream gradient that yours was calculated from");
  return gradient_call_of(load_chain({link}, invocation.context)[0],
                          grad.empty() ? Tensor() : load_flag("grad", grad, invocation.context),
                          value_of("wrt", given.arguments, "wrt"));
}

int gradcheck(const Invocation& invocation) {
  const std::optional<double> tolerance =
      invocation.has("tolerance") ? std::optional(number_flag(invocation, "tolerance", 0)) : std::nullopt;
  const Call call = gradient_call(invocation);
  const Tensor supplied = invocation.has("gradient")
                              ? load_flag("gradient", invocation.flags.at("gradient"), invocation.context)
                              : Tensor();
  const GradientCheck check = check_gradient(call, supplied, tolerance, invocation.context);
  const Difference& difference = check.difference;
  const Dims worst = unflatten(check.numeric.dims(), difference.worst);
  const bool passed = difference.mismatches == 0;
  Lines lines = {
      fmt::format("{} {} central differences at {} of {} elements.",
                  supplied ? "The gradient" : call.op->name, passed ? "agrees with" : "DIFFERS from",
                  passed ? check.checked : difference.mismatches,
                  passed ? check.numeric.size() : check.checked),
      fmt::format("The largest error is {:.3g}, and {:.3g} is allowed.", difference.max_abs_error,
                  check.allowed)};
  if (!passed)
    lines.push_back(fmt::format("At {} it is {}, and the differences give {}.", index_text(worst),
                                check.analytic.at(worst).text(), check.numeric.at(worst).text()));
  invocation.has("json") ? print_json({{"passed", passed},
                                       {"checked", check.checked},
                                       {"mismatches", difference.mismatches},
                                       {"max_abs_error", json_number(difference.max_abs_error)},
                                       {"allowed", check.allowed},
                                       {"worst_index", worst}})
                         : print_lines(lines);
  return passed ? kSuccess : kComparisonFailed;
}

}  // namespace

Command gradcheck_command() {
  return {.name = "gradcheck",
          .summary = "Check an op's gradient, or yours, against float64 central differences.",
          .op_inputs = OpInputs::tensors,
          .flags = {{"grad", "TENSOR", "The upstream gradient, shaped as the op's output. [random]"},
                    {"wrt", "INPUT", "The input to differentiate for. [the first that has a gradient]"},
                    {"gradient", "TENSOR", "Your own gradient for that input, to check in place of Fovea's."},
                    {"tolerance", "T",
                     "The allowed error, as a share of the largest gradient. [1e-6, or the rounding of your "
                     "gradient's precision]"},
                    json_flag(),
                    backend_flag()},
          .run = gradcheck};
}

}  // namespace fovea::cli
