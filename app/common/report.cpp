#include "app/common/report.h"

#include <cmath>
#include "core/op/explanation.h"

namespace fovea {

Json json_number(double value) { return std::isfinite(value) ? Json(value) : Json(step_number(value)); }

Json json_number(const Scalar& value) {
  if (is_floating(value.dtype())) return json_number(value.to_double());
  return std::visit([](auto exact) { return Json(exact); }, value.value());
}

std::string json_text(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace fovea
