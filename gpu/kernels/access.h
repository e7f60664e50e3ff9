#pragma once

#include <array>

#include "core/element/rounding.h"
#include "gpu/runtime/grid.h"

// Elements whose type is chosen at run time. Every thread takes the same branch, so that costs little, and
// each kernel is compiled once rather than once an element type.
namespace fovea::gpu {

/// Values that move in one access of up to 16 bytes.
template <class T, int Count>
struct alignas(std::min<std::size_t>(16, sizeof(T) * Count)) Pack {
  std::array<T, Count> lanes;

  FOVEA_DEVICE T& operator[](int i) { return lanes[i]; }
  FOVEA_DEVICE const T& operator[](int i) const { return lanes[i]; }
};

template <class T>
using Quad = Pack<T, 4>;

template <class T, int Count>
FOVEA_DEVICE Pack<T, Count> load_pack(const T* from) {
  return load(reinterpret_cast<const Pack<T, Count>*>(from));
}

template <class T, int Count>
FOVEA_DEVICE void store_pack(T* to, const Pack<T, Count>& pack) {
  store(reinterpret_cast<Pack<T, Count>*>(to), pack);
}

/// Calls `visit` with an unsigned integer as wide as the element type.
template <class Visit>
void visit_width(Index bytes, Visit visit) {
  if (bytes == 1) return visit(std::uint8_t{});
  if (bytes == 2) return visit(std::uint16_t{});
  return bytes == 4 ? visit(std::uint32_t{}) : visit(std::uint64_t{});
}

/// A tensor of a floating type.
class Floats {
 public:
  explicit Floats(const DeviceTensor& tensor) : data_(tensor.memory.get()), dtype_(tensor.dtype) {}

  FOVEA_HD bool exists() const { return data_ != nullptr; }

  template <class Real>
  FOVEA_DEVICE Real at(Index i) const {
    return read<Real, 1>(i)[0];
  }

  template <class Real>
  FOVEA_DEVICE void put(Index i, Real value) const {
    write<Real, 1>(i, {{value}});
  }

  /// Four values from `first` on, of which `count` exist; the others are `padding`.
  template <class Real>
  FOVEA_DEVICE Quad<Real> quad(Index first, Index count, Real padding = 0) const {
    if (count >= 4 && first % 4 == 0) return read<Real, 4>(first);
    Quad<Real> values;
    FOVEA_UNROLL
    for (int i = 0; i < 4; ++i) values[i] = i < count ? at<Real>(first + i) : padding;
    return values;
  }

  template <class Real>
  FOVEA_DEVICE void put_quad(Index first, Index count, const Quad<Real>& values) const {
    if (count >= 4 && first % 4 == 0) return write<Real, 4>(first, values);
    FOVEA_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (i < count) put(first + i, values[i]);
    }
  }

 private:
  template <class To, class From, int Count, class Convert>
  static FOVEA_DEVICE Pack<To, Count> converted(const Pack<From, Count>& pack, Convert convert) {
    Pack<To, Count> result;
    FOVEA_UNROLL
    for (int i = 0; i < Count; ++i) result[i] = static_cast<To>(convert(pack[i]));
    return result;
  }

  template <class T>
  FOVEA_DEVICE T* place(Index i) const {
    return reinterpret_cast<T*>(data_) + i;
  }

  template <class Real, int Count>
  FOVEA_DEVICE Pack<Real, Count> read(Index i) const {
    const auto same = [](auto value) { return value; };
    if (dtype_ == DType::float32) return converted<Real>(load_pack<float, Count>(place<float>(i)), same);
    // A float64 tensor always makes float64 the working type.
    if (sizeof(Real) == 8 && dtype_ == DType::float64)
      return converted<Real>(load_pack<double, Count>(place<double>(i)), same);
    return converted<Real>(load_pack<std::uint16_t, Count>(place<std::uint16_t>(i)),
                           [this](std::uint16_t bits) {
                             return dtype_ == DType::float16 ? widen_half(bits) : widen_bfloat(bits);
                           });
  }

  template <class Real, int Count>
  FOVEA_DEVICE void write(Index i, const Pack<Real, Count>& values) const {
    const auto same = [](auto value) { return value; };
    if (dtype_ == DType::float32) return store_pack(place<float>(i), converted<float>(values, same));
    if (sizeof(Real) == 8 && dtype_ == DType::float64)
      return store_pack(place<double>(i), converted<double>(values, same));
    store_pack(place<std::uint16_t>(i), converted<std::uint16_t>(values, [this](Real value) {
                 return dtype_ == DType::float16 ? narrow_half(static_cast<float>(value))
                                                 : narrow_bfloat(static_cast<float>(value));
               }));
  }

  std::byte* data_;
  DType dtype_;
};

/// A tensor of any type, to be read.
class Elements {
 public:
  explicit Elements(const DeviceTensor& tensor)
      : floats_(tensor), data_(tensor.memory.get()), dtype_(tensor.dtype) {}

  /// As float, this is the operand that a calculating op takes for an integer.
  template <class Real>
  FOVEA_DEVICE Real at(Index i) const {
    switch (dtype_) {
      case DType::boolean:
      case DType::uint8: return integer<Real, std::uint8_t>(i);
      case DType::int8: return integer<Real, std::int8_t>(i);
      case DType::int16: return integer<Real, std::int16_t>(i);
      case DType::uint16: return integer<Real, std::uint16_t>(i);
      case DType::int32: return integer<Real, std::int32_t>(i);
      case DType::uint32: return integer<Real, std::uint32_t>(i);
      case DType::int64: return integer<Real, std::int64_t>(i);
      case DType::uint64: return integer<Real, std::uint64_t>(i);
      default: return floats_.at<Real>(i);
    }
  }

  FOVEA_DEVICE double operand(Index i) const {
    return dtype_ == DType::float64 ? floats_.at<double>(i) : at<float>(i);
  }

 private:
  template <class Real, class Integer>
  FOVEA_DEVICE Real integer(Index i) const {
    return static_cast<Real>(load(reinterpret_cast<const Integer*>(data_) + i));
  }

  Floats floats_;
  const std::byte* data_;
  DType dtype_;
};

/// The bits of `value` as an element of this type, in the low end of the result.
FOVEA_RARE std::uint64_t element_bits(DType dtype, double value) {
  switch (dtype) {
    case DType::boolean: return round_to_integer<bool>(value) ? 1 : 0;
    case DType::int8: return static_cast<std::uint8_t>(round_to_integer<std::int8_t>(value));
    case DType::uint8: return round_to_integer<std::uint8_t>(value);
    case DType::int16: return round_to_integer<std::int16_t>(value);
    case DType::uint16: return round_to_integer<std::uint16_t>(value);
    case DType::int32: return round_to_integer<std::int32_t>(value);
    case DType::uint32: return round_to_integer<std::uint32_t>(value);
    case DType::int64: return round_to_integer<std::int64_t>(value);
    case DType::uint64: return round_to_integer<std::uint64_t>(value);
    case DType::float16: return narrow_half(static_cast<float>(value));
    case DType::bfloat16: return narrow_bfloat(static_cast<float>(value));
    case DType::float32: return std::bit_cast<std::uint32_t>(static_cast<float>(value));
    case DType::float64: break;
  }
  return std::bit_cast<std::uint64_t>(value);
}

}  // namespace fovea::gpu
