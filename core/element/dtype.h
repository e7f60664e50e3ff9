#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace fovea {

enum class DType : std::uint8_t {
  boolean,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float16,
  bfloat16,
  float32,
  float64
};

inline constexpr std::array kAllDTypes = {DType::boolean, DType::int8,    DType::uint8,    DType::int16,
                                          DType::uint16,  DType::int32,   DType::uint32,   DType::int64,
                                          DType::uint64,  DType::float16, DType::bfloat16, DType::float32,
                                          DType::float64};

std::string name_of(DType dtype);
std::optional<DType> dtype_named(std::string_view name);
constexpr int size_of(DType dtype) {
  constexpr std::array<std::uint8_t, kAllDTypes.size()> kSizes = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8};
  return kSizes[static_cast<std::size_t>(dtype)];
}

constexpr bool is_floating(DType dtype) { return dtype >= DType::float16; }

/// The type of a result calculated from `dtype`: itself if floating, otherwise float32.
constexpr DType calculated_type(DType dtype) { return is_floating(dtype) ? dtype : DType::float32; }

/// The type of a result calculated from both.
DType widest_type(DType a, DType b);

/// The element type of a built-in arithmetic type.
template <class T>
constexpr DType dtype_of() {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8);
  if (std::is_same_v<T, bool>) return DType::boolean;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? DType::float32 : DType::float64;
  if (sizeof(T) == 1) return std::is_signed_v<T> ? DType::int8 : DType::uint8;
  if (sizeof(T) == 2) return std::is_signed_v<T> ? DType::int16 : DType::uint16;
  if (sizeof(T) == 4) return std::is_signed_v<T> ? DType::int32 : DType::uint32;
  return std::is_signed_v<T> ? DType::int64 : DType::uint64;
}

}  // namespace fovea
