#include "core/tensor/shape.h"

#include <algorithm>
#include <numeric>

#include "core/base/error.h"
#include "core/base/text.h"

namespace fovea {

std::optional<Index> merge_dims(Index a, Index b) {
  if (a == kUnknown) return b;
  if (b == kUnknown || a == b) return a;
  return std::nullopt;
}

Index multiply_dims(Index a, Index b, std::string_view culprit) {
  if (a == kUnknown || b == kUnknown) return kUnknown;
  Index product = 0;
  if (__builtin_mul_overflow(a, b, &product)) {
    refuse(culprit, "{} × {} is too large; sizes must fit in 63 bits", a, b);
  }
  return product;
}

std::string dim_text(Index dim) { return dim == kUnknown ? "?" : std::to_string(dim); }

Shape Shape::parse(std::string_view text, std::string_view culprit) {
  if (trim(text) == "*") return {};
  Dims dims;
  for (const std::string_view entry : list_entries(text)) {
    const bool unknown = entry == "?" || entry == "None";
    const Index dim = parse_integer(entry).value_or(-1);
    if (!unknown && dim < 0) {
      refuse(culprit, "'{}' is not a dimension; write a shape such as ?,28,28,1, or * for any rank", entry);
    }
    dims.push_back(unknown ? kUnknown : dim);
  }
  if (dims.size() > kMaxRank) refuse(culprit, "has rank {}; the most is {}", dims.size(), kMaxRank);
  return Shape(dims);
}

bool Shape::is_known() const { return has_rank_ && std::ranges::count(dims_, kUnknown) == 0; }

Shape Shape::with_rank(int rank, std::string_view culprit) const {
  if (!has_rank_) return Shape(Dims(rank, kUnknown));
  if (this->rank() != rank) {
    refuse(culprit, "has shape {}, of rank {}; rank {} is needed", text(), this->rank(), rank);
  }
  return *this;
}

Shape Shape::merge_with(const Shape& other, std::string_view culprit, std::string_view other_name) const {
  if (!has_rank_) return other;
  if (!other.has_rank_) return *this;
  Dims merged;
  for (int axis = 0; rank() == other.rank() && axis < rank(); ++axis) {
    if (const auto dim = merge_dims(dims_[axis], other[axis])) merged.push_back(*dim);
  }
  if (rank() != other.rank() || merged.size() != dims_.size()) {
    refuse(culprit, "has shape {}; it must match {}, which is {}", text(), other_name, other.text());
  }
  return Shape(merged);
}

Shape Shape::concatenate(const Shape& other) const {
  if (!has_rank_ || !other.has_rank_) return {};
  Dims dims = dims_;
  dims.insert(dims.end(), other.dims_.begin(), other.dims_.end());
  return Shape(dims);
}

std::string Shape::text() const {
  if (!has_rank_) return "*";
  Lines words;
  for (const Index dim : dims_) words.push_back(dim_text(dim));
  return "[" + join(words, ",") + "]";
}

Index element_count(const Dims& dims) {
  return std::accumulate(dims.begin(), dims.end(), Index{1}, std::multiplies<>());
}

Dims without_unit_axes(Dims dims) {
  std::erase(dims, 1);
  return dims;
}

Dims strides_of(const Dims& dims) {
  Dims strides(dims.size(), 1);
  for (auto axis = std::ssize(dims) - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * dims[axis];
  return strides;
}

Index flat_index(const Dims& dims, const Dims& index) {
  Index flat = 0;
  for (std::size_t axis = 0; axis < dims.size(); ++axis) flat = flat * dims[axis] + index[axis];
  return flat;
}

Dims unflatten(const Dims& dims, Index flat) {
  Dims index(dims.size());
  for (auto axis = std::ssize(dims) - 1; axis >= 0; --axis) {
    index[axis] = flat % dims[axis];
    flat /= dims[axis];
  }
  return index;
}

bool is_inside(const Dims& dims, const Dims& index) {
  return std::ranges::equal(dims, index, [](Index dim, Index i) { return i >= 0 && i < dim; });
}

}  // namespace fovea
