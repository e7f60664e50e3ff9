#include "core/simd/convert.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/convert.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/stored-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

// A ragged end goes with the vector that overlaps the one before it, or else through a padded copy.
template <Index Count, class From, class To, class Step>
HWY_INLINE bool convert_all(const From* from, Index count, To* to, Step step) {
  if (count >= Count) {
    for (Index i = 0; i + Count < count; i += Count) step(from + i, to + i);
    step(from + count - Count, to + count - Count);
    return true;
  }
  std::array<From, Count> given{};
  std::array<To, Count> made;
  std::copy_n(from, count, given.data());
  step(given.data(), made.data());
  std::copy_n(made.data(), count, to);
  return true;
}

template <class Stored>
HWY_INLINE bool widen_each(const void* from, Index count, float* to) {
  return convert_all<kLanes>(
      static_cast<const Stored*>(from), count, to, [](const Stored* in, float* out) HWY_ATTR {
        if constexpr (std::is_integral_v<Stored>) {
          const hn::Rebind<Stored, decltype(kFloats)> stored;
          Whole::store(hn::ConvertTo(kFloats, hn::PromoteTo(kInts, hn::LoadU(stored, in))), out);
        } else {
          Whole::store(load_stored(Whole{}, in), out);
        }
      });
}

template <class Stored>
HWY_INLINE bool narrow_to_halves(const float* from, Index count, void* to) {
  return convert_all<kLanes>(from, count, static_cast<Stored*>(to),
                             [](const float* in, Stored* out)
                                 HWY_ATTR { store_rounded(Whole{}, Whole::load(in), out); });
}

// The compiler has the vectors for these.
template <class From, class To>
HWY_INLINE bool convert_plainly(const void* from, Index count, void* to) {
  std::copy_n(static_cast<const From*>(from), count, static_cast<To*>(to));
  return true;
}

bool widen_to_floats(DType dtype, const void* from, Index count, float* to) {
  switch (dtype) {
    case DType::boolean:
    case DType::uint8: return widen_each<std::uint8_t>(from, count, to);
    case DType::uint16: return widen_each<std::uint16_t>(from, count, to);
    case DType::bfloat16: return widen_each<hwy::bfloat16_t>(from, count, to);
    case DType::float16: return widen_each<hwy::float16_t>(from, count, to);
    default: return false;
  }
}

bool narrow_floats(DType dtype, const float* from, Index count, void* to) {
  if (dtype == DType::float16) return narrow_to_halves<hwy::float16_t>(from, count, to);
  if (dtype == DType::bfloat16) return narrow_to_halves<hwy::bfloat16_t>(from, count, to);
  if (dtype != DType::uint8) return false;
  const hn::Rebind<std::uint8_t, decltype(kFloats)> bytes;
  return convert_all<kLanes>(
      from, count, static_cast<std::uint8_t*>(to), [&](const float* in, std::uint8_t* out) HWY_ATTR {
        const Floats values = Whole::load(in);
        // The sum has no bits below the units, so it rounds half to even. NaN is not above 0.
        const Floats clamped = hn::IfThenElseZero(values > splat(0), hn::Min(values, splat(255)));
        hn::StoreU(hn::DemoteTo(bytes, hn::ConvertTo(kInts, clamped + splat(0x1p23F) - splat(0x1p23F))),
                   bytes, out);
      });
}

bool narrow_doubles_to_bytes(const double* from, Index count, void* to) {
  const hn::Rebind<std::int32_t, decltype(kDoubles)> ints;
  const hn::Rebind<std::uint8_t, decltype(kDoubles)> bytes;
  return convert_all<kLanesOf<double>>(
      from, count, static_cast<std::uint8_t*>(to), [&](const double* in, std::uint8_t* out) HWY_ATTR {
        const Doubles value = Whole::load(in);
        const Doubles clamped =
            hn::IfThenElseZero(value > hn::Zero(kDoubles), hn::Min(value, splat<double>(255)));
        // The sum has no bits below the units, so it rounds half to even.
        const Doubles whole = clamped + splat<double>(0x1p52) - splat<double>(0x1p52);
        hn::StoreU(hn::DemoteTo(bytes, hn::DemoteTo(ints, whole)), bytes, out);
      });
}

constexpr Index kFloatsBetween = 512;

template <class Real>
bool widen_kernel(DType dtype, const void* from, Index count, Real* to) {
  if (dtype == DType::float32) return convert_plainly<float, Real>(from, count, to);
  if (dtype == DType::float64) return convert_plainly<double, Real>(from, count, to);
  if constexpr (std::is_same_v<Real, float>) {
    return widen_to_floats(dtype, from, count, to);
  } else {
    HWY_ALIGN std::array<float, kFloatsBetween> floats;
    for (Index i = 0; i < count; i += kFloatsBetween) {
      const Index length = std::min(kFloatsBetween, count - i);
      if (!widen_to_floats(dtype, static_cast<const char*>(from) + i * size_of(dtype), length, floats.data()))
        return false;
      convert_plainly<float, double>(floats.data(), length, to + i);
    }
    return true;
  }
}
FOVEA_INSTANCES(widen_kernel)

template <class Real>
bool narrow_kernel(DType dtype, const Real* from, Index count, void* to) {
  if (dtype == DType::float32) return convert_plainly<Real, float>(from, count, to);
  if (dtype == DType::float64) return convert_plainly<Real, double>(from, count, to);
  if constexpr (std::is_same_v<Real, float>) {
    return narrow_floats(dtype, from, count, to);
  } else {
    if (!is_floating(dtype)) return dtype == DType::uint8 && narrow_doubles_to_bytes(from, count, to);
    HWY_ALIGN std::array<float, kFloatsBetween> floats;
    for (Index i = 0; i < count; i += kFloatsBetween) {
      const Index length = std::min(kFloatsBetween, count - i);
      convert_plainly<double, float>(from + i, length, floats.data());
      if (!narrow_floats(dtype, floats.data(), length, static_cast<std::uint16_t*>(to) + i)) return false;
    }
    return true;
  }
}
FOVEA_INSTANCES(narrow_kernel)

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

FOVEA_EXPORT_INSTANCES(widen_kernel)
FOVEA_EXPORT_INSTANCES(narrow_kernel)

template <class Real>
bool widen(DType dtype, const void* from, Index count, Real* to) {
  return widen_kernel<Real>()(dtype, from, count, to);
}
template bool widen(DType, const void*, Index, float*);
template bool widen(DType, const void*, Index, double*);

template <class Real>
bool narrow(DType dtype, const Real* from, Index count, void* to) {
  return narrow_kernel<Real>()(dtype, from, count, to);
}
template bool narrow(DType, const float*, Index, void*);
template bool narrow(DType, const double*, Index, void*);

}  // namespace fovea::simd
#endif
