// Vectors of float or double from any floating type in memory, and back. Highway includes this once for each
// instruction set.
#if defined(FOVEA_SIMD_STORED_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FOVEA_SIMD_STORED_INL
#undef FOVEA_SIMD_STORED_INL
#else
#define FOVEA_SIMD_STORED_INL
#endif

#include "core/element/dtype.h"
#include "core/element/half.h"
#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

/// What a stored type is calculated in.
template <class Stored>
using RealOf = std::conditional_t<std::is_same_v<Stored, double>, double, float>;

inline constexpr hn::Rebind<std::uint16_t, decltype(kFloats)> kHalfBits;
using HalfBits = hn::Vec<decltype(kHalfBits)>;

HWY_INLINE Floats floats_from(HalfBits bits, hwy::bfloat16_t /*type*/) {
  return hn::BitCast(kFloats, hn::ShiftLeft<16>(hn::PromoteTo(kInts, bits)));
}

HWY_INLINE HalfBits bits_from(Floats values, hwy::bfloat16_t /*type*/) {
  // Half a unit less one, plus the last kept bit, rounds half to even.
  constexpr auto& kWords = kTagOf<std::uint32_t>;
  const auto bits = hn::BitCast(kWords, values);
  const auto rounded =
      hn::ShiftRight<16>(bits + hn::Set(kWords, 0x7fff) + (hn::ShiftRight<16>(bits) & hn::Set(kWords, 1)));
  return hn::TruncateTo(
      kHalfBits, hn::IfThenElse(hn::RebindMask(kWords, hn::IsNaN(values)), hn::Set(kWords, 0x7fc0), rounded));
}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2

inline constexpr hn::Rebind<hwy::float16_t, decltype(kFloats)> kHalves;

HWY_INLINE Floats floats_from(HalfBits bits, hwy::float16_t /*type*/) {
  return hn::PromoteTo(kFloats, hn::BitCast(kHalves, bits));
}

HWY_INLINE HalfBits bits_from(Floats values, hwy::float16_t /*type*/) {
  return hn::BitCast(kHalfBits, hn::DemoteTo(kHalves, values));
}

#else

// Highway's portable float16 neither rounds to nearest nor keeps infinities.
HWY_INLINE Floats floats_from(HalfBits bits, hwy::float16_t /*type*/) {
  std::array<std::uint16_t, kLanes> given;
  std::array<float, kLanes> made;
  hn::StoreU(bits, kHalfBits, given.data());
  std::ranges::transform(given, made.begin(), float_from_half_bits);
  return Whole::load(made.data());
}

HWY_INLINE HalfBits bits_from(Floats values, hwy::float16_t /*type*/) {
  std::array<float, kLanes> given;
  std::array<std::uint16_t, kLanes> made;
  Whole::store(values, given.data());
  std::ranges::transform(given, made.begin(), half_bits_from_float);
  return hn::LoadU(kHalfBits, made.data());
}

#endif

template <class Access, class Stored>
HWY_INLINE VectorOf<RealOf<Stored>> load_stored(Access at, const Stored* from) {
  if constexpr (sizeof(Stored) > 2) {
    return at.load(from);
  } else {
    return floats_from(at.load(kHalfBits, reinterpret_cast<const std::uint16_t*>(from)), Stored{});
  }
}

template <class Access, class Stored>
HWY_INLINE void store_rounded(Access at, VectorOf<RealOf<Stored>> values, Stored* to) {
  if constexpr (sizeof(Stored) > 2) {
    at.store(values, to);
  } else {
    at.store(bits_from(values, Stored{}), kHalfBits, reinterpret_cast<std::uint16_t*>(to));
  }
}

/// Calls `work` with a value of the type that stores a floating `dtype`.
template <class Work>
HWY_INLINE auto with_stored_type(DType dtype, Work work) {
  if (dtype == DType::float16) return work(hwy::float16_t{});
  if (dtype == DType::bfloat16) return work(hwy::bfloat16_t{});
  return dtype == DType::float32 ? work(float{}) : work(double{});
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
