#include "app/binding/arguments.h"
#include "app/binding/released.h"
#include "app/binding/values.h"
#include "app/common/explanation_report.h"
#include "core/analysis/benchmark.h"
#include "core/analysis/gradient_check.h"
#include "core/code/reference_page.h"
#include "core/op/run.h"
#include "core/ops/registry.h"

namespace fovea::binding {

namespace {

std::vector<Tensor> borrowed_tensors(const py::list& inputs) {
  std::vector<Tensor> tensors;
  tensors.reserve(inputs.size());
  for (const py::handle input : inputs) tensors.push_back(borrowed_tensor(input));
  return tensors;
}

template <class Work>
auto with_call(const Op& op, const py::list& inputs, Arguments& arguments, const Work& work) {
  std::vector<Tensor> tensors = borrowed_tensors(inputs);
  return without_gil(take_context(arguments), [&](const Context& context) {
    return work(make_call(op, std::move(tensors), arguments), context);
  });
}

Tensor run_op(const Op& op, const py::list& inputs, Arguments arguments) {
  return with_call(op, inputs, arguments, run);
}

Tensor run_gradient(const Op& op, const py::list& inputs, Arguments arguments, const std::string& wrt,
                    py::handle upstream) {
  const Tensor grad = borrowed_tensor(upstream);
  return with_call(op, inputs, arguments, [&](const Call& call, const Context& context) {
    return run(gradient_call_of(call, grad, wrt), context);
  });
}

py::tuple explain_op(const Op& op, const py::list& inputs, Arguments arguments, Dims at) {
  return python_report(with_call(op, inputs, arguments, [&](const Call& call, const Context& context) {
    const Dims& dims = call.output.shape.dims();
    for (std::size_t i = 0; i < std::min(at.size(), dims.size()); ++i)
      at[i] += at[i] < 0 && at[i] >= -dims[i] ? dims[i] : 0;
    return explanation_report({{call, run(call, context)}}, at, context);
  }));
}

// For benchmarks: on a GPU, a clock in Python would mostly see the transfers.
double median_ms(const Op& op, const py::list& inputs, Arguments arguments, double seconds) {
  return with_call(op, inputs, arguments, [&](const Call& call, const Context& context) {
    return time_repeatedly(backend_of(context).stopwatch(call, context), seconds, context).median_ms;
  });
}

Lines differentiable_inputs(const Op& op) {
  const Op* gradient = gradient_op_of(op);
  return gradient && gradient != &op ? gradient->wrt : Lines();
}

std::string kind_name(const Param& param) {
  constexpr std::array kNames = {"flag", "integer", "real",      "choice", "size",
                                 "seed", "dims",    "free_dims", "reals",  "text"};
  return kNames[static_cast<std::size_t>(param.kind)];
}

}  // namespace

void bind_ops(py::module_& module) {
  py::class_<Input>(module, "Input", py::module_local())
      .def_readonly("name", &Input::name)
      .def_readonly("help", &Input::help)
      .def_readonly("is_optional", &Input::is_optional);
  py::class_<Param>(module, "Param", py::module_local())
      .def_readonly("name", &Param::name)
      .def_readonly("help", &Param::help)
      .def_readonly("required", &Param::required)
      .def_readonly("choices", &Param::choices)
      .def_property_readonly("has_named_values",
                             [](const Param& param) { return !param.named_values.empty(); })
      .def_property_readonly("kind", kind_name)
      .def_property_readonly("takes", &Param::accepted_text);
  py::class_<Op>(module, "Op", py::module_local())
      .def_readonly("name", &Op::name)
      .def_readonly("summary", &Op::summary)
      .def_readonly("definition", &Op::definition)
      .def_readonly("inputs", &Op::inputs)
      .def_readonly("params", &Op::params)
      .def_property_readonly("differentiable", differentiable_inputs)
      .def("default_of", default_text)
      .def("arguments", arguments_of)
      .def("run", run_op)
      .def("gradient", run_gradient)
      .def("median_ms", median_ms)
      .def("explain", explain_op);

  module.def("all_ops", all_ops, py::return_value_policy::reference);
  module.def("op_named", op_named, py::return_value_policy::reference);
}

}  // namespace fovea::binding
