#include "app/binding/values.h"

#include <cstring>
#include "app/binding/released.h"
#include "core/io/tensor_file.h"

namespace fovea::binding {

namespace {

// As the struct module writes them. Python has no bfloat16, so that goes as its bits.
constexpr std::array<const char*, kAllDTypes.size()> kFormats = {"?", "b", "B", "h", "H", "i", "I",
                                                                 "l", "L", "e", "H", "f", "d"};

// Writable: only its new owner sees a result, and it comes back as a new tensor.
py::buffer_info buffer_of(const Tensor& tensor) {
  return {const_cast<std::byte*>(tensor.bytes()),
          size_of(tensor.dtype()),
          kFormats[static_cast<std::size_t>(tensor.dtype())],
          tensor.rank(),
          tensor.dims(),
          byte_strides(tensor)};
}

}  // namespace

bool is_aligned(const void* data, DType dtype) {
  return reinterpret_cast<std::uintptr_t>(data) % size_of(dtype) == 0;
}

Tensor tensor_over(const void* data, Spec spec) {
  if (element_count(spec.shape.dims()) == 0)
    return TensorBuilder({spec.dtype, spec.shape}, "the tensor").finish();
  return Tensor::wrap(std::move(spec), std::shared_ptr<const std::byte>(static_cast<const std::byte*>(data),
                                                                        [](const std::byte*) {}));
}

Dims byte_strides(const Tensor& tensor) {
  Dims strides(tensor.rank());
  Index stride = size_of(tensor.dtype());
  for (int axis = tensor.rank() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= std::max<Index>(1, tensor.dims()[axis]);
  }
  return strides;
}

Tensor borrowed_tensor(py::handle values) {
  if (values.is_none()) return {};
  if (!py::isinstance<py::tuple>(values)) return values.cast<Tensor>();
  const auto pair = py::reinterpret_borrow<py::tuple>(values);
  const DType dtype = dtype_named(pair[0].cast<std::string_view>()).value();
  Py_buffer view;
  if (PyObject_GetBuffer(pair[1].ptr(), &view, PyBUF_C_CONTIGUOUS) != 0) throw py::error_already_set();
  const void* data = view.buf;
  const bool is_sound = view.itemsize == size_of(dtype) && is_aligned(data, dtype);
  const Dims dims(view.shape, view.shape + view.ndim);
  PyBuffer_Release(&view);
  if (!is_sound) throw py::buffer_error("the values are not aligned elements of their type");
  return tensor_over(data,
                     {dtype, Shape(dims), pair.size() > 2 ? ImageAxes::image_file : ImageAxes::unknown});
}

Tensor copied_tensor(py::handle values) {
  Tensor borrowed = borrowed_tensor(values);
  if (!py::isinstance<py::tuple>(values)) return borrowed;
  TensorBuilder copy(borrowed.spec(), "the tensor");
  std::memcpy(copy.bytes(), borrowed.bytes(), borrowed.byte_size());
  return copy.finish();
}

py::str python_text(const std::string& text) {
  return py::reinterpret_steal<py::str>(
      PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape"));
}

py::tuple python_report(const Report& report) {
  return py::make_tuple(json_text(report.json), python_text(join(report.lines, "\n")));
}

void bind_values(py::module_& module) {
  py::class_<Tensor>(module, "Tensor", py::buffer_protocol(), py::module_local())
      .def_buffer(buffer_of)
      .def_property_readonly("dtype", [](const Tensor& tensor) { return name_of(tensor.dtype()); });
  module.def("load", [](const std::string& reference) {
    return without_gil({}, [&](const Context& context) { return load_tensor(reference, context); });
  });
}

}  // namespace fovea::binding
