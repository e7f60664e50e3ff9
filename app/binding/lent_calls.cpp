#include <pybind11/stl.h>
#include "app/binding/arguments.h"
#include "app/binding/released.h"
#include "app/binding/values.h"
#include "core/analysis/gradient_check.h"
#include "core/op/backend.h"
#include "core/op/run.h"

namespace fovea::binding {

namespace {

std::byte* address_in(py::handle number) { return static_cast<std::byte*>(PyLong_AsVoidPtr(number.ptr())); }

// A tensor on the card stands in a call as one that nothing on the host may read.
Tensor tensor_or_stand_in(py::handle values, LentMemory& lent) {
  if (!py::hasattr(values, "address")) return borrowed_tensor(values);
  std::byte* address = address_in(values.attr("address"));
  const DType dtype = dtype_named(values.attr("dtype").cast<std::string>()).value();
  Tensor tensor = tensor_over(address, {dtype, Shape(values.attr("dims").cast<Dims>())});
  if (tensor.size() > 0) lent.inputs[tensor.id()] = address;
  return tensor;
}

// The op, or with `upstream` its gradient. `new_result(dtype, dims)` gives the result and its address.
py::object run_on_card(const Op& op, const py::list& inputs, Arguments arguments,
                       const py::function& new_result, const std::string& wrt, py::handle upstream) {
  LentMemory lent;
  std::vector<Tensor> tensors;
  tensors.reserve(inputs.size());
  for (const py::handle input : inputs) tensors.push_back(tensor_or_stand_in(input, lent));
  const Context given = take_context(arguments);
  Call call = make_call(op, std::move(tensors), arguments);
  if (!upstream.is_none()) call = gradient_call_of(call, tensor_or_stand_in(upstream, lent), wrt);
  const py::tuple result = new_result(name_of(call.output.dtype), call.output.shape.dims());
  lent.output = address_in(result[1]);
  without_gil(given, [&](const Context& context) {
    backend_of(context).run_in_lent_memory(call, lent, context);
    return true;
  });
  return result[0];
}

}  // namespace

void bind_lent_calls(py::module_& module) { module.def("run_on_card", run_on_card); }

}  // namespace fovea::binding
