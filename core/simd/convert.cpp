#include "core/simd/convert.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/convert.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

// Highway's portable float16 neither rounds to nearest nor keeps infinities, so only hardware's will do.
constexpr bool kHasFloat16 = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2;

template <class Stored, class Convert>
HWY_INLINE Index widen_with(const void* from, Index count, float* to, Convert convert) {
  const hn::Rebind<Stored, decltype(kFloats)> stored;
  Index i = 0;
  for (; i + kLanes <= count; i += kLanes)
    Whole::store(convert(hn::LoadU(stored, static_cast<const Stored*>(from) + i)), to + i);
  return i;
}

template <class Stored, class Convert>
HWY_INLINE Index narrow_with(const float* from, Index count, void* to, Convert convert) {
  const hn::Rebind<Stored, decltype(kFloats)> stored;
  Index i = 0;
  for (; i + kLanes <= count; i += kLanes)
    hn::StoreU(hn::DemoteTo(stored, convert(Whole::load(from + i))), stored, static_cast<Stored*>(to) + i);
  return i;
}

Index widen_kernel(DType dtype, const void* from, Index count, float* to) {
  const auto whole = [](auto values)
                         HWY_ATTR { return hn::ConvertTo(kFloats, hn::PromoteTo(kInts, values)); };
  switch (dtype) {
    case DType::boolean:
    case DType::uint8: return widen_with<std::uint8_t>(from, count, to, whole);
    case DType::uint16: return widen_with<std::uint16_t>(from, count, to, whole);
    case DType::bfloat16:
      return widen_with<std::uint16_t>(from, count, to, [](auto bits) HWY_ATTR {
        return hn::BitCast(kFloats, hn::ShiftLeft<16>(hn::PromoteTo(kInts, bits)));
      });
    case DType::float16:
      return widen_with<hwy::float16_t>(from, kHasFloat16 ? count : 0, to,
                                        [](auto halves) HWY_ATTR { return hn::PromoteTo(kFloats, halves); });
    default: return 0;
  }
}

Index narrow_kernel(DType dtype, const float* from, Index count, void* to) {
  if (dtype == DType::float16)
    return narrow_with<hwy::float16_t>(from, kHasFloat16 ? count : 0, to,
                                       [](Floats values) HWY_ATTR { return values; });
  if (dtype == DType::uint8) {
    return narrow_with<std::uint8_t>(from, count, to, [](Floats values) HWY_ATTR {
      // The sum has no bits below the units, so it rounds half to even. NaN is not above 0.
      const Floats clamped = hn::IfThenElseZero(values > splat(0), hn::Min(values, splat(255)));
      return hn::ConvertTo(kInts, clamped + splat(0x1p23F) - splat(0x1p23F));
    });
  }
  if (dtype != DType::bfloat16) return 0;
  return narrow_with<std::uint16_t>(from, count, to, [](Floats values) HWY_ATTR {
    // Half a unit less one, plus the last kept bit, rounds half to even.
    const hn::RebindToUnsigned<decltype(kInts)> words;
    const auto bits = hn::BitCast(words, values);
    const auto rounded =
        hn::ShiftRight<16>(bits + hn::Set(words, 0x7fff) + (hn::ShiftRight<16>(bits) & hn::Set(words, 1)));
    return hn::BitCast(
        kInts, hn::IfThenElse(hn::RebindMask(words, hn::IsNaN(values)), hn::Set(words, 0x7fc0), rounded));
  });
}

Index narrow_doubles_kernel(DType dtype, const double* from, Index count, void* to) {
  constexpr Index kStep = hn::MaxLanes(kDoubles);
  const hn::Rebind<float, decltype(kDoubles)> floats;
  const hn::Rebind<std::int32_t, decltype(kDoubles)> ints;
  const hn::Rebind<std::uint8_t, decltype(kDoubles)> bytes;
  Index i = 0;
  for (; dtype == DType::float32 && i + kStep <= count; i += kStep)
    hn::StoreU(hn::DemoteTo(floats, hn::LoadU(kDoubles, from + i)), floats, static_cast<float*>(to) + i);
  for (; dtype == DType::uint8 && i + kStep <= count; i += kStep) {
    const Doubles value = hn::LoadU(kDoubles, from + i);
    const Doubles clamped =
        hn::IfThenElseZero(value > hn::Zero(kDoubles), hn::Min(value, hn::Set(kDoubles, 255)));
    // The sum has no bits below the units, so it rounds half to even.
    const Doubles whole = clamped + hn::Set(kDoubles, 0x1p52) - hn::Set(kDoubles, 0x1p52);
    hn::StoreU(hn::DemoteTo(bytes, hn::DemoteTo(ints, whole)), bytes, static_cast<std::uint8_t*>(to) + i);
  }
  return i;
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(widen_kernel);
HWY_EXPORT(narrow_kernel);
HWY_EXPORT(narrow_doubles_kernel);

Index narrow_from_doubles(DType dtype, const double* from, Index count, void* to) {
  return HWY_DYNAMIC_DISPATCH(narrow_doubles_kernel)(dtype, from, count, to);
}

Index widen_to_floats(DType dtype, const void* from, Index count, float* to) {
  return HWY_DYNAMIC_DISPATCH(widen_kernel)(dtype, from, count, to);
}
Index narrow_from_floats(DType dtype, const float* from, Index count, void* to) {
  return HWY_DYNAMIC_DISPATCH(narrow_kernel)(dtype, from, count, to);
}

}  // namespace fovea::simd
#endif
