#include "app/binding/values.h"
#include "core/base/error.h"

PYBIND11_MODULE(_core, module) {
  using namespace fovea::binding;
  py::register_local_exception_translator([](std::exception_ptr failure) {
    try {
      std::rethrow_exception(std::move(failure));
    } catch (const fovea::Error& error) {
      PyErr_SetObject(py::module_::import("fovea").attr("Error").ptr(), python_text(error.what()).ptr());
    }
  });
  bind_values(module);
  bind_ops(module);
  bind_direct_calls(module);
  bind_lent_calls(module);
  bind_comparisons(module);
}
