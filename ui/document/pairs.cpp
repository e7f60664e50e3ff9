#include "ui/document/pairs.h"

#include "core/analysis/gradient_check.h"
#include "core/base/error.h"
#include "core/io/tensor_file.h"
#include "core/op/run.h"
#include "core/tensor/values.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {
namespace {

// Few enough to read in the panel's fields.
constexpr int kToleranceDigits = 4;

Context on_backend(Context context, const Backend* backend) {
  context.backend = backend;
  return context;
}

bool takes_precision(const Call& call, std::size_t input) {
  return call.inputs[input] && call.op->inputs[input].kind != InputKind::places;
}

Arguments changed_arguments(const Call& call, const Arguments& changes) {
  Arguments arguments = call.arguments();
  for (const auto& [name, text] : changes) {
    arguments[name] = text;
    if (call.op->follow_change) call.op->follow_change(call, name, arguments);
  }
  return arguments;
}

bool takes_changes(const Call& call, const Arguments& changes) {
  try {
    infer(*call.op, call.specs, changed_arguments(call, changes));
    return true;
  } catch (const Error&) {
    return false;
  }
}

Call varied_call(const Call& call, const Variant& variant, const Context& context) {
  std::vector<Tensor> inputs = call.inputs;
  for (std::size_t i = 0; variant.precision && i < inputs.size(); ++i) {
    if (takes_precision(call, i)) inputs[i] = cast(inputs[i], *variant.precision, context);
  }
  return make_call(*call.op, inputs, changed_arguments(call, variant.changes));
}

Tolerance looser_of(const Operand& a, const Operand& b) {
  const Tolerance first = a.call ? tolerance_of(*a.call) : Tolerance();
  const Tolerance second = b.call ? tolerance_of(*b.call) : Tolerance();
  return {rounded_to_digits(std::max(first.rtol, second.rtol), kToleranceDigits),
          rounded_to_digits(std::max(first.atol, second.atol), kToleranceDigits)};
}

}  // namespace

std::vector<Variant> variants_of(const Call& call, const Backend& backend) {
  std::vector<Variant> variants;
  for (const DType dtype : kAllDTypes) {
    if (is_floating(dtype) && !call.inputs.empty() && dtype != call.inputs[0].dtype())
      variants.push_back({QObject::tr("in %1").arg(qs(name_of(dtype))), &backend, dtype});
  }
  for (const Param& param : call.op->params) {
    if (param.applies && !param.applies(call.parsed_options)) continue;
    for (const std::string& text : param.kind == ParamKind::flag ? Lines{"true", "false"} : param.choices) {
      if (text != param.write(call.parsed_options) && takes_changes(call, {{param.name, text}}))
        variants.push_back({QObject::tr("with %1 = %2").arg(qs(param.name), qs(text)),
                            &backend,
                            std::nullopt,
                            {{param.name, text}}});
    }
  }
  return variants;
}

PairSource plain_pair(Operand a, Operand b) {
  return [a = std::move(a), b = std::move(b)](const Context& /*context*/) {
    return Pair{a, b, looser_of(a, b)};
  };
}

PairSource variant_pair(Operand step, Variant variant) {
  return [step = std::move(step), variant = std::move(variant)](const Context& context) {
    const Call call = varied_call(step.call.value(), variant, context);
    const Operand other{variant.label, run(call, on_backend(context, variant.backend)), call,
                        variant.backend};
    return Pair{step, other, looser_of(step, other)};
  };
}

PairSource gradient_pair(Call call, const Backend& backend, Operand supplied) {
  return [call = std::move(call), &backend, supplied = std::move(supplied)](const Context& context) {
    const GradientCheck check =
        check_gradient(gradient_call_of(call), supplied.tensor, std::nullopt, on_backend(context, &backend));
    return Pair{{supplied.tensor ? supplied.label : QObject::tr("analytic gradient"), check.analytic},
                {QObject::tr("central differences"), check.numeric},
                {0, rounded_to_digits(check.allowed, kToleranceDigits)},
                check.checked};
  };
}

PairSource case_pair(PlannedCase planned) {
  return [planned = std::move(planned)](const Context& context) {
    if (planned.test.expect.empty())
      fail("{} expects a shape or a refusal, so there are no values to compare", planned.test.name);
    const Call call = call_of(planned.test, context);
    const Tensor got = planned.output.empty() ? run(call, on_backend(context, planned.backend))
                                              : load_tensor(planned.output, context);
    return Pair{{qs(planned.title()), got, planned.output.empty() ? std::optional(call) : std::nullopt,
                 planned.backend},
                {QObject::tr("expected"), load_tensor(planned.test.expect, context),
                 planned.output.empty() ? std::nullopt : std::optional(call)},
                planned.test.tolerance};
  };
}

}  // namespace fovea::ui
