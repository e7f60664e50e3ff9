#pragma once

// Slow to compile because of Eigen: for the few files that need one loop an element type.
#include <Eigen/Core>
#include <cmath>

#include "core/element/dtype.h"
#include "core/element/rounding.h"

namespace fovea {

/// Calls `visitor` with a value of the C++ type that stores `dtype`.
template <class Visitor>
decltype(auto) visit_dtype(DType dtype, Visitor&& visitor) {
  switch (dtype) {
    // NOLINTBEGIN(bugprone-branch-clone): each branch passes another type
    case DType::boolean: return visitor(bool{});
    case DType::int8: return visitor(std::int8_t{});
    case DType::uint8: return visitor(std::uint8_t{});
    case DType::int16: return visitor(std::int16_t{});
    case DType::uint16: return visitor(std::uint16_t{});
    case DType::int32: return visitor(std::int32_t{});
    case DType::uint32: return visitor(std::uint32_t{});
    case DType::int64: return visitor(std::int64_t{});
    case DType::uint64: return visitor(std::uint64_t{});
    case DType::float16: return visitor(Eigen::half{});
    case DType::bfloat16: return visitor(Eigen::bfloat16{});
    case DType::float32: return visitor(float{});
    case DType::float64:
      break;
      // NOLINTEND(bugprone-branch-clone)
  }
  return visitor(double{});
}

template <class Real, class Element>
Real widen(Element value) {
  if constexpr (std::is_arithmetic_v<Element>) {
    return static_cast<Real>(value);
  } else {
    return static_cast<float>(value);
  }
}

/// Floats round to nearest. Integers round half to even and saturate, and take NaN as 0.
template <class Element, class Real>
Element narrow(Real value) {
  if constexpr (std::is_integral_v<Element>) {
    return round_to_integer<Element>(value);
  } else if constexpr (std::is_arithmetic_v<Element>) {
    return static_cast<Element>(value);
  } else {
    return Element(static_cast<float>(value));
  }
}

}  // namespace fovea
