#pragma once

#include <array>
#include <bit>
#include <type_traits>

#include "core/element/rounding.h"
#include "gpu/runtime/grid.h"

// Reading and writing elements. Where their type is chosen at run time, every thread takes the same branch,
// and the kernel is compiled once rather than once an element type.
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

/// Stores as much of the pack as `count` allows.
template <class T, int Count, class Offset>
FOVEA_DEVICE void store_up_to(T* to, Offset count, const Pack<T, Count>& pack) {
  if (count >= Count) return store_pack(to, pack);
  FOVEA_UNROLL
  for (int i = 0; i < Count; ++i) {
    if (i < count) store(to + i, pack[i]);
  }
}

/// Calls `visit` with an unsigned integer as wide as the element type.
template <class Visit>
void visit_width(Index bytes, Visit visit) {
  if (bytes == 1) return visit(std::uint8_t{});
  if (bytes == 2) return visit(std::uint16_t{});
  return bytes == 4 ? visit(std::uint32_t{}) : visit(std::uint64_t{});
}

/// The same for units that may span several elements, up to the widest access.
template <class Visit>
void visit_unit(Index bytes, Visit visit) {
  bytes == 16 ? visit(Quad<std::uint32_t>{}) : visit_width(bytes, visit);
}

/// float16 or bfloat16, which differ too little to compile a kernel for each.
using HalfBits = std::uint16_t;

FOVEA_DEVICE HalfBits narrow_to(DType dtype, float value) {
  return dtype == DType::float16 ? narrow_half(value) : narrow_bfloat(value);
}

template <class Stored>
constexpr bool is_stored_as(DType dtype) {
  if constexpr (std::is_same_v<Stored, HalfBits>) return dtype == DType::float16 || dtype == DType::bfloat16;
  return dtype == dtype_of<Stored>();
}

/// The type to calculate with such elements in.
template <class Stored>
using RealFor = std::conditional_t<sizeof(Stored) == 8, double, float>;

/// Calls `visit` with a value of the type that stores this floating type.
template <class Visit>
void visit_floats(DType dtype, Visit visit) {
  if (dtype == DType::float32) return visit(float{});
  return dtype == DType::float64 ? visit(double{}) : visit(HalfBits{});
}

/// A tensor of floats or uint8 that is stored as this type; with `void`, of any floating type.
template <class Stored>
class Values {
 public:
  explicit Values(const DeviceTensor& tensor) : data_(tensor.memory.get()), dtype_(tensor.dtype) {}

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

  template <class Real, class T>
  FOVEA_DEVICE Real widened(T stored) const {
    if constexpr (std::is_same_v<T, HalfBits>)
      return dtype_ == DType::float16 ? widen_half(stored) : widen_bfloat(stored);
    return static_cast<Real>(stored);
  }

  /// As they are stored, so that nothing has to wait for them yet.
  template <int Count, class T = Stored>
  FOVEA_DEVICE Pack<T, Count> fetch(Index i) const {
    return load_pack<T, Count>(reinterpret_cast<const T*>(data_) + i);
  }

  template <class Real, int Count>
  FOVEA_DEVICE void write(Index i, const Pack<Real, Count>& values) const {
    with_storage<Real>([&]<class T>(T) {
      Pack<T, Count> stored;
      FOVEA_UNROLL
      for (int k = 0; k < Count; ++k) stored[k] = narrowed<T>(values[k]);
      store_pack(reinterpret_cast<T*>(data_) + i, stored);
    });
  }

 private:
  template <class Real, class Use>
  FOVEA_DEVICE void with_storage(Use use) const {
    if constexpr (std::is_void_v<Stored>) {
      if (dtype_ == DType::float32) return use(float{});
      // A float64 tensor always makes float64 the working type.
      sizeof(Real) == 8 && dtype_ == DType::float64 ? use(double{}) : use(HalfBits{});
    } else {
      use(Stored{});
    }
  }

  template <class T, class Real>
  FOVEA_DEVICE T narrowed(Real value) const {
    if constexpr (std::is_same_v<T, HalfBits>) return narrow_to(dtype_, static_cast<float>(value));
    return static_cast<T>(value);
  }

  template <class Real, int Count>
  FOVEA_DEVICE Pack<Real, Count> read(Index i) const {
    Pack<Real, Count> values;
    with_storage<Real>([&]<class T>(T) {
      const Pack<T, Count> stored = fetch<Count, T>(i);
      FOVEA_UNROLL
      for (int k = 0; k < Count; ++k) values[k] = widened<Real>(stored[k]);
    });
    return values;
  }

  std::byte* data_;
  DType dtype_;
};

using Floats = Values<void>;

/// A tensor of any type, to be read.
class Elements {
 public:
  explicit Elements(const DeviceTensor& tensor)
      : floats_(tensor), data_(tensor.memory.get()), dtype_(tensor.dtype) {}

  /// As float, this is the operand that a calculating op takes for an integer.
  template <class Real>
  FOVEA_DEVICE Real at(Index i) const {
    if (dtype_ == DType::float32) return floats_.at<Real>(i);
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

/// The bits of `value` as an element of this type, which is as wide as `Unit`.
template <class Unit, class Real>
FOVEA_DEVICE Unit element_bits(DType dtype, Real value) {
  using Signed = std::make_signed_t<Unit>;
  if (is_floating(dtype)) {
    if constexpr (sizeof(Unit) == 2) return narrow_to(dtype, static_cast<float>(value));
    if constexpr (sizeof(Unit) > 2) return std::bit_cast<Unit>(static_cast<RealFor<Unit>>(value));
  }
  if (sizeof(Unit) == 1 && dtype == DType::boolean) return round_to_integer<bool>(value) ? 1 : 0;
  constexpr DType kSigned = dtype_of<Signed>();
  return dtype == kSigned ? static_cast<Unit>(round_to_integer<Signed>(value))
                          : round_to_integer<Unit>(value);
}

}  // namespace fovea::gpu
