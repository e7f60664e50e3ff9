#pragma once

#include <nlohmann/json.hpp>
#include "core/base/text.h"
#include "core/element/scalar.h"

namespace fovea {

using Json = nlohmann::ordered_json;

/// One answer, for programs and for people.
struct Report {
  Json json = Json::object();
  Lines lines;
};

/// Numbers that are not finite become "nan", "inf" and "-inf".
Json json_number(double value);
Json json_number(const Scalar& value);

/// On one line.
std::string json_text(const Json& json);

}  // namespace fovea
