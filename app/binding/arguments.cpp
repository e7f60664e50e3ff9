#include "app/binding/arguments.h"

#include "app/common/backend_list.h"

namespace fovea::binding {

namespace {

// For what most calls pass, without running any Python. False for everything else.
bool append_number(py::handle value, ParamKind kind, std::string& text) {
  if (PyFloat_CheckExact(value.ptr()) && (kind == ParamKind::real || kind == ParamKind::reals)) {
    text += Param::number_text(PyFloat_AS_DOUBLE(value.ptr()));
    return true;
  }
  if (!PyLong_CheckExact(value.ptr())) return false;
  int overflow = 0;
  text += std::to_string(PyLong_AsLongLongAndOverflow(value.ptr(), &overflow));
  return overflow == 0;
}

bool append_numbers(py::handle values, ParamKind kind, std::string& text) {
  if (!PyTuple_CheckExact(values.ptr()) && !PyList_CheckExact(values.ptr()))
    return kind != ParamKind::size && append_number(values, kind, text);
  for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(values.ptr()); ++i) {
    if (i > 0) text += ',';
    if (!append_number(PySequence_Fast_GET_ITEM(values.ptr(), i), kind, text)) return false;
  }
  return true;
}

std::string argument_text(py::handle value, ParamKind kind) {
  if (PyUnicode_CheckExact(value.ptr())) return py::reinterpret_borrow<py::str>(value);
  if (PyBool_Check(value.ptr())) return value.ptr() == Py_True ? "true" : "false";
  if (std::string text; append_numbers(value, kind, text)) return text;
  return py::str(
      py::module_::import("fovea._parameters").attr("parameter_text")(value, kind == ParamKind::size));
}

}  // namespace

Arguments arguments_of(const Op& op, const py::dict& keywords) {
  Arguments arguments;
  for (const auto [key, value] : keywords) {
    if (value.is_none()) continue;
    auto name = key.cast<std::string>();
    const Param* param = op.param_named(name);
    arguments.emplace(std::move(name), argument_text(value, param ? param->kind : ParamKind::text));
  }
  return arguments;
}

Context take_context(Arguments& arguments) {
  Context context;
  if (const auto backend = arguments.extract("backend")) context.backend = &usable_backend(backend.mapped());
  if (const auto threads = arguments.extract("threads"))
    context.threads = static_cast<int>(Param{.name = "threads", .min = 1, .max = 1024}.parse_integers(
        threads.mapped(), Unknowns::refused)[0]);
  return context;
}

}  // namespace fovea::binding
