#include "core/element/dtype.h"
#include <algorithm>

namespace fovea {
namespace {

constexpr std::array<std::string_view, kAllDTypes.size()> kDTypeNames = {
    "bool",  "int8",   "uint8",   "int16",    "uint16",  "int32",  "uint32",
    "int64", "uint64", "float16", "bfloat16", "float32", "float64"};

}  // namespace

std::string name_of(DType dtype) { return std::string(kDTypeNames[static_cast<std::size_t>(dtype)]); }

std::optional<DType> dtype_named(std::string_view name) {
  const auto* found = std::ranges::find(kDTypeNames, name);
  if (found == kDTypeNames.end()) return std::nullopt;
  return kAllDTypes[found - kDTypeNames.begin()];
}

DType widest_type(DType a, DType b) {
  a = calculated_type(a);
  b = calculated_type(b);
  if (a == b) return a;
  return a == DType::float64 || b == DType::float64 ? DType::float64 : DType::float32;
}

}  // namespace fovea
