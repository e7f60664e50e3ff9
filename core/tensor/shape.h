#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/base/basics.h"

namespace fovea {

/// An unknown dimension, written `?`.
inline constexpr Index kUnknown = std::numeric_limits<Index>::min();

/// Unknown yields to known; a conflict gives nothing.
std::optional<Index> merge_dims(Index a, Index b);

/// The product, unknown if either is. Refuses on overflow, naming `culprit`.
Index multiply_dims(Index a, Index b, std::string_view culprit);

std::string dim_text(Index dim);

/// A shape that may have unknown dimensions or unknown rank.
class Shape {
 public:
  /// Unknown rank, written `*`.
  Shape() = default;
  explicit Shape(Dims dims) : dims_(std::move(dims)), has_rank_(true) {}

  /// Reads `?,28,28,1`, `[8,8]`, `*`, or nothing for a scalar.
  static Shape parse(std::string_view text, std::string_view culprit);

  bool has_rank() const { return has_rank_; }
  int rank() const { return static_cast<int>(dims_.size()); }
  const Dims& dims() const { return dims_; }
  Index operator[](int axis) const { return dims_[axis]; }
  bool is_known() const;

  /// These refuse on a conflict, naming `culprit`, whose shape this is.
  Shape with_rank(int rank, std::string_view culprit) const;
  Shape merge_with(const Shape& other, std::string_view culprit, std::string_view other_name) const;

  Shape concatenate(const Shape& other) const;

  /// `[?,8,8,1]`, `[]` or `*`.
  std::string text() const;

  bool operator==(const Shape&) const = default;

 private:
  Dims dims_;
  bool has_rank_ = false;
};

Index element_count(const Dims& dims);
Dims without_unit_axes(Dims dims);
Dims strides_of(const Dims& dims);
Index flat_index(const Dims& dims, const Dims& index);
Dims unflatten(const Dims& dims, Index flat);
bool is_inside(const Dims& dims, const Dims& index);

}  // namespace fovea
