// Helpers for the kernels in this folder. Highway includes this once for each instruction set.
#if defined(FOVEA_SIMD_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FOVEA_SIMD_VECTORS_INL
#undef FOVEA_SIMD_VECTORS_INL
#else
#define FOVEA_SIMD_VECTORS_INL
#endif

#include <hwy/cache_control.h>
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numbers>

#include "core/simd/dispatch.h"
#include "core/simd/stores.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr hn::ScalableTag<double> kDoubles;
inline constexpr hn::ScalableTag<std::int32_t> kInts;
inline constexpr Index kLanes = hn::MaxLanes(kFloats);

using Floats = hn::Vec<decltype(kFloats)>;
using Doubles = hn::Vec<decltype(kDoubles)>;
using FloatMask = hn::Mask<decltype(kFloats)>;

// A kernel that is written for a `Real` serves float and double. Narrower types are widened to float.
template <class Real>
inline constexpr hn::ScalableTag<Real> kTagOf{};
template <class Real>
inline constexpr Index kLanesOf = hn::MaxLanes(hn::ScalableTag<Real>());
template <class Real>
using VectorOf = hn::Vec<hn::ScalableTag<Real>>;

template <class Real = float>
HWY_INLINE VectorOf<Real> splat(std::type_identity_t<Real> value) {
  return hn::Set(kTagOf<Real>, value);
}

/// Memory access for a full vector. `Part` is its twin for the end of an array.
struct Whole {
  template <class Tag>
  static HWY_INLINE hn::Vec<Tag> load(Tag tag, const hn::TFromD<Tag>* from) {
    return hn::LoadU(tag, from);
  }
  template <class Tag>
  static HWY_INLINE void store(hn::Vec<Tag> values, Tag tag, hn::TFromD<Tag>* to) {
    hn::StoreU(values, tag, to);
  }
  template <class Real>
  static HWY_INLINE VectorOf<Real> load(const Real* from) {
    return load(kTagOf<Real>, from);
  }
  template <class Real>
  static HWY_INLINE void store(VectorOf<Real> values, Real* to) {
    store(values, kTagOf<Real>, to);
  }
  /// A vector of doubles from either type.
  static HWY_INLINE Doubles widened(const double* from) { return load(from); }
  static HWY_INLINE Doubles widened(const float* from) {
    return hn::PromoteTo(kDoubles, hn::LoadU(hn::Rebind<float, decltype(kDoubles)>(), from));
  }
  template <class Vector>
  static HWY_INLINE Vector padded(Vector values, hn::TFromV<Vector> /*padding*/) {
    return values;
  }
};

/// Touches only the first `count` lanes in memory; the others load as 0.
struct Part {
  Index count;

  template <class Tag>
  HWY_INLINE hn::Vec<Tag> load(Tag tag, const hn::TFromD<Tag>* from) const {
    if constexpr (HWY_MEM_OPS_MIGHT_FAULT == 0) {
      return hn::MaskedLoad(hn::FirstN(tag, count), tag, from);
    } else {
      std::array<hn::TFromD<Tag>, hn::MaxLanes(Tag())> lanes{};
      std::copy_n(from, count, lanes.data());
      return hn::LoadU(tag, lanes.data());
    }
  }
  template <class Tag>
  HWY_INLINE void store(hn::Vec<Tag> values, Tag tag, hn::TFromD<Tag>* to) const {
    if constexpr (HWY_MEM_OPS_MIGHT_FAULT == 0) {
      hn::BlendedStore(values, hn::FirstN(tag, count), tag, to);
    } else {
      std::array<hn::TFromD<Tag>, hn::MaxLanes(Tag())> lanes;
      hn::StoreU(values, tag, lanes.data());
      std::copy_n(lanes.data(), count, to);
    }
  }
  template <class Real>
  HWY_INLINE VectorOf<Real> load(const Real* from) const {
    return load(kTagOf<Real>, from);
  }
  template <class Real>
  HWY_INLINE void store(VectorOf<Real> values, Real* to) const {
    store(values, kTagOf<Real>, to);
  }

  HWY_INLINE Doubles widened(const double* from) const { return load(from); }
  HWY_INLINE Doubles widened(const float* from) const {
#if HWY_TARGET == HWY_SCALAR
    return hn::PromoteTo(kDoubles, load(from));
#else
    return hn::PromoteTo(kDoubles, hn::LowerHalf(load(from)));
#endif
  }

  template <class Vector>
  HWY_INLINE Vector padded(Vector values, hn::TFromV<Vector> padding) const {
    using Real = hn::TFromV<Vector>;
    return hn::IfThenElse(hn::FirstN(kTagOf<Real>, count), values, splat<Real>(padding));
  }
};

/// Calls `step(position, access)` for each vector of an array.
template <class Real = float, class Step>
HWY_INLINE void for_vectors(Index count, Step&& step) {
  Index i = 0;
  for (; i + kLanesOf<Real> <= count; i += kLanesOf<Real>) step(i, Whole{});
  if (i < count) step(i, Part{count - i});
}

struct Streamed : Whole {
  template <class Tag>
  static HWY_INLINE void store(hn::Vec<Tag> values, Tag tag, hn::TFromD<Tag>* to) {
    hn::Stream(values, tag, to);
  }
  template <class Real>
  static HWY_INLINE void store(VectorOf<Real> values, Real* to) {
    hn::Stream(values, kTagOf<Real>, to);
  }
};

/// `for_vectors` for a step that writes each vector once, to an aligned array if the stores are streamed.
template <class Real = float, class Step>
HWY_INLINE void for_output_vectors(Index count, Stores stores, Step&& step) {
  if (stores == Stores::cached) return for_vectors<Real>(count, step);
  Index i = 0;
  for (; i + kLanesOf<Real> <= count; i += kLanesOf<Real>) step(i, Streamed{});
  if (i < count) step(i, Part{count - i});
  hwy::FlushStream();
}

/// Its blocks of 16 bytes come from every `Step`th place.
template <Index Step, class Tag, class Place>
HWY_INLINE hn::Vec<Tag> load_blocks(Tag tag, const hn::TFromD<Tag>* from, const Place* places) {
  if constexpr (sizeof(hn::Vec<Tag>) <= 16) {
    return hn::LoadU(tag, from + *places);
  } else {
    const hn::Half<Tag> half;
    // Found by its arguments, since the scalar target has none.
    return Combine(tag, load_blocks<Step>(half, from, places + Step * Index{sizeof(hn::Vec<Tag>) / 32}),
                   load_blocks<Step>(half, from, places));
  }
}

/// Lanes of two vectors laid end to end. An index counts modulo their number.
template <class Vector, class Picks>
HWY_INLINE Vector lookup_two(Vector lower, Vector upper, Picks picks) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  if constexpr (sizeof(hn::TFromV<Vector>) == 4) {
    return Vector{_mm512_permutex2var_ps(lower.raw, picks.raw, upper.raw)};
  } else {
    return Vector{_mm512_permutex2var_pd(lower.raw, picks.raw, upper.raw)};
  }
#else
  const hn::DFromV<Vector> tag;
  const hn::DFromV<Picks> ints;
  constexpr int kCount = hn::MaxLanes(hn::DFromV<Vector>());
  const auto within = hn::IndicesFromVec(tag, picks & hn::Set(ints, kCount - 1));
  return hn::IfThenElse(hn::RebindMask(tag, hn::TestBit(picks, hn::Set(ints, kCount))),
                        hn::TableLookupLanes(upper, within), hn::TableLookupLanes(lower, within));
#endif
}

/// Saturates. Four vectors together take a quarter of the shuffles.
HWY_INLINE void store_bytes(const std::array<hn::Vec<decltype(kInts)>, 4>& values, std::uint8_t* to) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  const hn::Repartition<std::int16_t, decltype(kInts)> shorts;
  const auto lower = hn::ReorderDemote2To(shorts, values[0], values[1]);
  const auto upper = hn::ReorderDemote2To(shorts, values[2], values[3]);
#if HWY_TARGET <= HWY_AVX3
  const hn::Vec<decltype(kInts)> blocks{_mm512_packus_epi16(lower.raw, upper.raw)};
#else
  const hn::Vec<decltype(kInts)> blocks{_mm256_packus_epi16(lower.raw, upper.raw)};
#endif
  // Each block of sixteen bytes has four from every vector.
  static constexpr auto kOrder = [] {
    std::array<std::int32_t, kLanes> order{};
    for (int lane = 0; lane < kLanes; ++lane) order[lane] = lane % (kLanes / 4) * 4 + lane / (kLanes / 4);
    return order;
  }();
  hn::StoreU(hn::TableLookupLanes(blocks, hn::SetTableIndices(kInts, kOrder.data())), kInts,
             reinterpret_cast<std::int32_t*>(to));
#else
  const hn::Rebind<std::uint8_t, decltype(kInts)> bytes;
  for (Index k = 0; k < 4; ++k) hn::StoreU(hn::DemoteTo(bytes, values[k]), bytes, to + k * kLanes);
#endif
}

/// Each round deals the square's elements into even and odd, which turns their index by one bit.
template <class Tag, class Square>
HWY_INLINE void transpose_square([[maybe_unused]] Tag tag, [[maybe_unused]] Square& square) {
#if HWY_TARGET != HWY_SCALAR
  constexpr Index kCount = hn::MaxLanes(Tag());
  constexpr int kRounds = std::countr_zero<std::uint64_t>(kCount);
#pragma GCC unroll 4
  for (int round = 0; round < kRounds; ++round) {
    Square dealt;
#pragma GCC unroll 8
    for (Index k = 0; k < kCount / 2; ++k) {
      dealt[k] = hn::ConcatEven(tag, square[2 * k + 1], square[2 * k]);
      dealt[k + kCount / 2] = hn::ConcatOdd(tag, square[2 * k + 1], square[2 * k]);
    }
#pragma GCC unroll 16
    for (Index k = 0; k < kCount; ++k) square[k] = dealt[k];
  }
#endif
}

/// A vector of floats, held in double so that sums stay accurate at any length.
struct Wide {
  Doubles lower;
  Doubles upper;

  static HWY_INLINE Wide zero() { return {hn::Zero(kDoubles), hn::Zero(kDoubles)}; }

#if HWY_TARGET == HWY_SCALAR
  static HWY_INLINE Wide of(Floats values) { return {hn::PromoteTo(kDoubles, values), hn::Zero(kDoubles)}; }
  HWY_INLINE Floats narrowed() const { return hn::DemoteTo(kFloats, lower); }
  HWY_INLINE void store(double* to) const { hn::StoreU(lower, kDoubles, to); }
#else
  static constexpr hn::Half<decltype(kFloats)> kHalf{};
  static HWY_INLINE Wide of(Floats values) {
    return {hn::PromoteTo(kDoubles, hn::LowerHalf(kHalf, values)),
            hn::PromoteTo(kDoubles, hn::UpperHalf(kHalf, values))};
  }
  HWY_INLINE Floats narrowed() const {
    return hn::Combine(kFloats, hn::DemoteTo(kHalf, upper), hn::DemoteTo(kHalf, lower));
  }
  HWY_INLINE void store(double* to) const {
    hn::StoreU(lower, kDoubles, to);
    hn::StoreU(upper, kDoubles, to + kLanes / 2);
  }
#endif

  HWY_INLINE Floats narrowed_times(Floats factor) const {
    return Wide{lower * of(factor).lower, upper * of(factor).upper}.narrowed();
  }
  HWY_INLINE Wide minus(const Wide& other) const { return {lower - other.lower, upper - other.upper}; }
  HWY_INLINE void add(const Wide& term) { *this = {lower + term.lower, upper + term.upper}; }
  HWY_INLINE void add_product(const Wide& a, const Wide& b) {
    *this = {hn::MulAdd(a.lower, b.lower, lower), hn::MulAdd(a.upper, b.upper, upper)};
  }
  HWY_INLINE double total() const { return hn::GetLane(hn::SumOfLanes(kDoubles, lower + upper)); }
};

/// The same for a vector of doubles, which keeps what each addition rounds away.
struct Compensated {
  Doubles sum;
  Doubles lost;

  static HWY_INLINE Compensated of(Doubles values) { return {values, hn::Zero(kDoubles)}; }
  static HWY_INLINE Compensated zero() { return of(hn::Zero(kDoubles)); }
  HWY_INLINE Doubles narrowed() const { return sum + hn::IfThenZeroElse(hn::IsNaN(lost), lost); }

  HWY_INLINE Doubles narrowed_times(Doubles factor) const { return narrowed() * factor; }
  HWY_INLINE void add(const Compensated& term) {
    const Doubles next = sum + term.sum;
    const Doubles taken = next - sum;
    *this = {next, lost + ((sum - (next - taken)) + (term.sum - taken))};
  }
  HWY_INLINE void add_product(const Compensated& a, const Compensated& b) { add(of(a.sum * b.sum)); }
  HWY_INLINE double total() const { return hn::GetLane(hn::SumOfLanes(kDoubles, narrowed())); }
};

template <class Real>
using WideOf = std::conditional_t<std::is_same_v<Real, float>, Wide, Compensated>;

/// exp(x) within 3e-7 + 2e-8·|x| for x up to 43, down through the denormals to exactly 0. NaN stays NaN,
/// where Highway's own Exp makes it 0.
HWY_INLINE Floats exp_of(Floats x) {
  // Adding this leaves the nearest power of two in the low bits, biased as the exponent of 2^64 times it.
  const Floats magic = splat(0x1.8p23F + 127 + 64);
  const Floats shifted = hn::MulAdd(x, splat(std::numbers::log2e_v<float>), magic);
  const Floats n = shifted - magic;
  const Floats f = hn::MulSub(x, splat(std::numbers::log2e_v<float>), n);
  // The minimax fit of 2^f from -1/2 to 1/2.
  const auto series = [&](float unit) HWY_ATTR {
    Floats sum = splat(unit * 0.00132647273F);
    for (const float term : {0.00967151299F, 0.0555073358F, 0.240222424F, 0.693147004F, 1.0F})
      sum = hn::MulAdd(sum, f, splat(unit * term));
    return sum;
  };
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return Floats{
      _mm512_maskz_scalef_ps(_mm512_cmp_ps_mask(x.raw, splat(-104).raw, _CMP_NLT_UQ), series(1).raw, n.raw)};
#else
  // The series is too small by as much, so that the last multiplication can reach the denormals.
  const Floats power = hn::BitCast(kFloats, hn::ShiftLeft<23>(hn::BitCast(kTagOf<std::uint32_t>, shifted)));
  return hn::IfThenZeroElse(x < splat(-104), series(0x1p-64F) * power);
#endif
}

/// The same within 4e-16.
HWY_INLINE Doubles exp_of(Doubles x) {
  const Doubles magic = splat<double>(0x1.8p52 + 1023 + 64);
  const Doubles shifted = hn::MulAdd(x, splat<double>(std::numbers::log2e), magic);
  const Doubles n = shifted - magic;
  const Doubles r = hn::NegMulAdd(n, splat<double>(1.90821492927058770002e-10),
                                  hn::NegMulAdd(n, splat<double>(6.93147180369123816490e-01), x));
  // In two halves that do not wait for each other.
  const Doubles r2 = r * r;
  Doubles even = splat<double>(0x1p-64 / 479001600);
  for (const double divisor : {3628800.0, 40320.0, 720.0, 24.0, 2.0, 1.0})
    even = hn::MulAdd(even, r2, splat<double>(0x1p-64 / divisor));
  Doubles odd = splat<double>(0x1p-64 / 39916800);
  for (const double divisor : {362880.0, 5040.0, 120.0, 6.0, 1.0})
    odd = hn::MulAdd(odd, r2, splat<double>(0x1p-64 / divisor));
  const Doubles power = hn::BitCast(kDoubles, hn::ShiftLeft<52>(hn::BitCast(kTagOf<std::uint64_t>, shifted)));
  return hn::IfThenZeroElse(x < splat<double>(-746), hn::MulAdd(odd, r, even) * power);
}

/// Calls `step(stream, position, access)` for each vector of four runs that start `stride` apart, going
/// through them side by side. One core draws far more from memory that way than from a single stream.
template <class Real = float, class Step>
HWY_INLINE void for_lines_in_streams(Index length, Index stride, Step&& step) {
  for (Index i = 0; i < length; i += kLineFloats) {
#pragma GCC unroll 4
    for (int stream = 0; stream < 4; ++stream) {
      for (Index lane = 0; lane < kLineFloats; lane += kLanesOf<Real>)
        step(stream, stream * stride + i + lane, Whole{});
    }
  }
}

/// The same for a whole array, by quarters.
template <class Real = float, class Step>
HWY_INLINE void for_vectors_in_streams(Index count, Step&& step) {
  const Index quarter = quarter_in_lines(count);
  for_lines_in_streams<Real>(quarter, quarter, step);
  for_vectors<Real>(count - 4 * quarter, [&](Index i, auto at) HWY_ATTR { step(0, 4 * quarter + i, at); });
}

/// ln(x) to 4 ulp for finite positive x; NaN stays NaN.
template <class Vector>
HWY_INLINE Vector log_of(Vector x) {
  return hn::IfThenElse(hn::IsNaN(x), x, hn::Log(hn::DFromV<Vector>(), x));
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
