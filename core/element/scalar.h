#pragma once

#include <cstddef>
#include <string>
#include <variant>

#include "core/element/dtype.h"

namespace fovea {

/// One element, held exactly.
class Scalar {
 public:
  using Value = std::variant<double, std::int64_t, std::uint64_t>;

  Scalar() = default;
  Scalar(DType dtype, const std::byte* element);

  /// `value` as an element of type `dtype` would store it.
  static Scalar rounded(DType dtype, double value);

  DType dtype() const { return dtype_; }
  const Value& value() const { return value_; }
  double to_double() const;

  /// The fewest digits that read back as this element in its own type.
  std::string text() const;

  /// NaN equals NaN.
  bool operator==(const Scalar& other) const;

 private:
  DType dtype_ = DType::float64;
  Value value_;
};

}  // namespace fovea
