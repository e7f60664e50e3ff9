#include "core/element/dtype.h"

namespace fovea {
namespace {

struct DTypeFacts {
  std::string_view name;
  int size;
};

constexpr std::array<DTypeFacts, kAllDTypes.size()> kDTypeFacts = {{{"bool", 1},
                                                                    {"int8", 1},
                                                                    {"uint8", 1},
                                                                    {"int16", 2},
                                                                    {"uint16", 2},
                                                                    {"int32", 4},
                                                                    {"uint32", 4},
                                                                    {"int64", 8},
                                                                    {"uint64", 8},
                                                                    {"float16", 2},
                                                                    {"bfloat16", 2},
                                                                    {"float32", 4},
                                                                    {"float64", 8}}};

}  // namespace

std::string name_of(DType dtype) { return std::string(kDTypeFacts[static_cast<std::size_t>(dtype)].name); }
int size_of(DType dtype) { return kDTypeFacts[static_cast<std::size_t>(dtype)].size; }

std::optional<DType> dtype_named(std::string_view name) {
  for (const DType dtype : kAllDTypes) {
    if (name_of(dtype) == name) return dtype;
  }
  return std::nullopt;
}

DType widest_type(DType a, DType b) {
  a = calculated_type(a);
  b = calculated_type(b);
  if (a == b) return a;
  return a == DType::float64 || b == DType::float64 ? DType::float64 : DType::float32;
}

}  // namespace fovea
