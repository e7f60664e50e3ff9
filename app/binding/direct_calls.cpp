#include <pybind11/numpy.h>
#include <optional>
#include "app/binding/arguments.h"
#include "app/binding/released.h"
#include "app/binding/values.h"
#include "core/op/run.h"

namespace fovea::binding {

namespace {

// A framework's own object for each element type; null where it has none.
using TypeTable = std::array<py::object, kAllDTypes.size()>;

std::optional<DType> dtype_in(const TypeTable& table, py::handle type) {
  const auto found = std::ranges::find_if(table, [&](const py::object& entry) { return entry.is(type); });
  return found == table.end() ? std::nullopt : std::optional(kAllDTypes[found - table.begin()]);
}

// No tensor unless the memory can be used as it is.
Tensor tensor_at(const void* data, std::optional<DType> dtype, Dims dims) {
  if (!data || !dtype || dims.size() > kMaxRank || !is_aligned(data, *dtype)) return {};
  return tensor_over(data, {*dtype, Shape(std::move(dims))});
}

class NumPyArrays {
 public:
  NumPyArrays() : array_type_(py::module_::import("numpy").attr("ndarray")) {
    for (const DType dtype : kAllDTypes) {
      if (dtype != DType::bfloat16) types_[static_cast<std::size_t>(dtype)] = py::dtype(name_of(dtype));
    }
  }

  bool is_one(py::handle value) const { return py::type::handle_of(value).is(array_type_); }

  Tensor borrowed(py::handle value) const {
    const auto array = py::reinterpret_borrow<py::array>(value);
    if ((array.flags() & py::array::c_style) == 0) return {};
    return tensor_at(array.data(), dtype_in(types_, array.dtype()),
                     {array.shape(), array.shape() + array.ndim()});
  }

  /// NumPy has no bfloat16, so that goes as its bits.
  py::array holding(Tensor result) const {
    const DType dtype = result.dtype() == DType::bfloat16 ? DType::int16 : result.dtype();
    const auto* kept = new Tensor(std::move(result));
    const py::capsule owner(kept, [](void* tensor) { delete static_cast<Tensor*>(tensor); });
    return {py::reinterpret_borrow<py::dtype>(types_[static_cast<std::size_t>(dtype)]), kept->dims(),
            byte_strides(*kept), kept->bytes(), owner};
  }

 private:
  py::object array_type_;
  TypeTable types_;
};

class TorchTensors {
 public:
  explicit TorchTensors(py::handle torch)
      : tensor_type_(torch.attr("Tensor")), from_numpy_(torch.attr("from_numpy")) {
    for (const DType dtype : kAllDTypes)
      types_[static_cast<std::size_t>(dtype)] = py::getattr(torch, name_of(dtype).c_str(), py::handle());
  }

  bool is_one(py::handle value) const { return py::type::handle_of(value).is(tensor_type_); }

  Tensor borrowed(py::handle value) const {
    try {
      if (is_true(value.attr(requires_grad_)) || !is_true(value.attr(is_cpu_)) ||
          !is_true(called(value, is_contiguous_)) || is_true(called(value, is_neg_)))
        return {};
      Dims dims;
      for (const py::handle dim : py::tuple(value.attr(shape_))) dims.push_back(dim.cast<Index>());
      return tensor_at(PyLong_AsVoidPtr(called(value, data_ptr_).ptr()),
                       dtype_in(types_, py::getattr(value, dtype_)), std::move(dims));
    } catch (const py::error_already_set& error) {
      // Sparse, nested and wrapped tensors have no strides, shape or memory to give.
      if (!error.matches(PyExc_RuntimeError) && !error.matches(PyExc_AttributeError)) throw;
      return {};
    }
  }

  py::object sharing(const py::array& array, DType dtype) const {
    const py::object tensor = from_numpy_(array);
    return dtype == DType::bfloat16 ? tensor.attr(view_)(types_[static_cast<std::size_t>(dtype)]) : tensor;
  }

 private:
  static bool is_true(const py::object& flag) { return flag.ptr() == Py_True; }
  static py::object called(py::handle value, py::handle method) {
    PyObject* result = PyObject_CallMethodObjArgs(value.ptr(), method.ptr(), nullptr);
    if (!result) throw py::error_already_set();
    return py::reinterpret_steal<py::object>(result);
  }
  static py::object interned(const char* name) {
    return py::reinterpret_steal<py::object>(PyUnicode_InternFromString(name));
  }

  py::object tensor_type_;
  py::object from_numpy_;
  TypeTable types_;
  py::object requires_grad_ = interned("requires_grad");
  py::object is_cpu_ = interned("is_cpu");
  py::object is_contiguous_ = interned("is_contiguous");
  py::object is_neg_ = interned("is_neg");
  py::object shape_ = interned("shape");
  py::object data_ptr_ = interned("data_ptr");
  py::object dtype_ = interned("dtype");
  py::object view_ = interned("view");
};

// An op called on arrays or tensors that need no conversion, where Python's own work would take longer than a
// small op.
class DirectCalls {
 public:
  /// `general(inputs, keywords)` takes every other call, and `as_numpy(result)` a result in bfloat16.
  DirectCalls(const Op& op, py::object general, py::object as_numpy)
      : op_(op), general_(std::move(general)), as_numpy_(std::move(as_numpy)) {}

  py::object call(const py::tuple& inputs, const py::dict& keywords) {
    if (inputs.size() > op_.inputs.size() || !are_parameters(keywords)) return general_(inputs, keywords);

    std::vector<Tensor> tensors;
    tensors.reserve(op_.inputs.size());
    for (const py::handle input : inputs) {
      tensors.push_back(borrowed(input));
      if (!tensors.back()) return general_(inputs, keywords);
    }
    Arguments arguments = arguments_of(op_, keywords);
    Tensor result = without_gil(take_context(arguments), [&](const Context& context) {
      return run(make_call(op_, std::move(tensors), arguments), context);
    });
    const DType dtype = result.dtype();
    if (!inputs.empty() && !numpy_.is_one(inputs[0]))
      return torch_->sharing(numpy_.holding(std::move(result)), dtype);
    return dtype == DType::bfloat16 ? as_numpy_(std::move(result)) : numpy_.holding(std::move(result));
  }

 private:
  bool are_parameters(const py::dict& keywords) const {
    return std::all_of(keywords.begin(), keywords.end(), [&](const auto& entry) {
      const auto name = py::cast<std::string_view>(entry.first);
      return op_.param_named(name) || name == "backend" || name == "threads";
    });
  }

  Tensor borrowed(py::handle input) {
    if (numpy_.is_one(input)) return numpy_.borrowed(input);
    // PyTorch is looked up only once a tensor of its own has come, so it is never imported here.
    if (!torch_ && std::string_view(Py_TYPE(input.ptr())->tp_name) == "Tensor") {
      if (PyObject* torch = PyDict_GetItemString(PyImport_GetModuleDict(), "torch"))
        torch_ = std::make_unique<TorchTensors>(torch);
    }
    return torch_ && torch_->is_one(input) ? torch_->borrowed(input) : Tensor();
  }

  const Op& op_;
  py::object general_;
  py::object as_numpy_;
  NumPyArrays numpy_;
  std::unique_ptr<TorchTensors> torch_;
};

}  // namespace

void bind_direct_calls(py::module_& module) {
  module.def("direct_call", [](const Op& op, py::object general, py::object as_numpy) {
    return py::cpp_function(
        [calls = std::make_shared<DirectCalls>(op, std::move(general), std::move(as_numpy))](
            const py::tuple& inputs, const py::dict& keywords) { return calls->call(inputs, keywords); });
  });
}

}  // namespace fovea::binding
