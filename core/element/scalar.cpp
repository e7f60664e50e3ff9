#include "core/element/scalar.h"

#include <fmt/core.h>

#include <cstring>

#include <cmath>
#include "core/base/text.h"
#include "core/element/element.h"

namespace fovea {

Scalar::Scalar(DType dtype, const std::byte* element) : dtype_(dtype) {
  visit_dtype(dtype, [&]<class T>(T stored) {
    std::memcpy(static_cast<void*>(&stored), element, sizeof stored);
    if constexpr (!std::is_integral_v<T>) {
      value_ = widen<double>(stored);
    } else if constexpr (std::is_signed_v<T>) {
      value_ = std::int64_t{stored};
    } else {
      value_ = std::uint64_t{stored};
    }
  });
}

Scalar Scalar::rounded(DType dtype, double value) {
  return visit_dtype(dtype, [&]<class T>(T) {
    const T stored = narrow<T>(value);
    return Scalar(dtype, reinterpret_cast<const std::byte*>(&stored));
  });
}

double Scalar::to_double() const {
  return std::visit([](auto value) { return static_cast<double>(value); }, value_);
}

std::string Scalar::text() const {
  const double value = to_double();
  if (std::isnan(value)) return "nan";
  if (dtype_ == DType::boolean) return value != 0 ? "true" : "false";
  if (dtype_ == DType::float32) return fmt::format("{}", static_cast<float>(value));
  if (dtype_ == DType::float16 || dtype_ == DType::bfloat16) {
    // Whole numbers keep all their digits: 65504 reads better than 65500.
    for (int digits = 1; digits <= 5 && (value != std::trunc(value) || std::abs(value) > 1e6); ++digits) {
      const double shortened = rounded_to_digits(value, digits);
      if (rounded(dtype_, shortened) == *this) return fmt::format("{}", shortened);
    }
  }
  return std::visit([](auto exact) { return fmt::format("{}", exact); }, value_);
}

bool Scalar::operator==(const Scalar& other) const {
  return dtype_ == other.dtype_ &&
         (value_ == other.value_ || (std::isnan(to_double()) && std::isnan(other.to_double())));
}

}  // namespace fovea
