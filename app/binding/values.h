#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include "app/common/report.h"
#include "core/tensor/tensor.h"

namespace fovea::binding {

namespace py = pybind11;

/// `values` is None, one of the module's tensors, or a type's name with a C-ordered buffer, and for an image
/// a third entry. The buffer is not copied, so it must outlive the tensor; and each call gives a new id, so
/// nothing is cached across changes.
Tensor borrowed_tensor(py::handle values);
bool is_aligned(const void* data, DType dtype);
/// Neither copies nor owns the values.
Tensor tensor_over(const void* data, Spec spec);
Dims byte_strides(const Tensor& tensor);
/// For a tensor that is kept after the call.
Tensor copied_tensor(py::handle values);

/// Bytes that are not UTF-8, as in a file's name, come out as `os.fsdecode` gives them.
py::str python_text(const std::string& text);
/// Its JSON and its text.
py::tuple python_report(const Report& report);

void bind_values(py::module_& module);
void bind_ops(py::module_& module);
void bind_direct_calls(py::module_& module);
void bind_lent_calls(py::module_& module);
void bind_comparisons(py::module_& module);

}  // namespace fovea::binding
