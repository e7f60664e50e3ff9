// Sums of taps in vectors of any lane type. Highway includes this once for each instruction set.
#if defined(FOVEA_SAMPLING_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FOVEA_SAMPLING_LANES_INL
#undef FOVEA_SAMPLING_LANES_INL
#else
#define FOVEA_SAMPLING_LANES_INL
#endif

#include <array>
#include <bit>

#include "core/sampling/tap_sums.h"
#include "core/simd/stored-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

template <class Lane>
struct Lanes {
  static constexpr hn::ScalableTag<Lane> kTag{};
  static constexpr Index kCount = hn::MaxLanes(hn::ScalableTag<Lane>());
  static constexpr bool kIsFixed = std::is_integral_v<Lane>;
  using Vector = hn::Vec<hn::ScalableTag<Lane>>;
  using Square = std::array<Vector, kCount>;

  static HWY_INLINE Vector load(const Lane* from) { return hn::LoadU(kTag, from); }
  static HWY_INLINE Floats load(const hwy::float16_t* from) { return load_stored(Whole{}, from); }
  static HWY_INLINE Floats load(const hwy::bfloat16_t* from) { return load_stored(Whole{}, from); }

  static HWY_INLINE Vector load(const std::uint8_t* from) {
    const auto whole = hn::PromoteTo(hn::Rebind<std::int32_t, decltype(kTag)>(),
                                     hn::LoadU(hn::Rebind<std::uint8_t, decltype(kTag)>(), from));
    if constexpr (kIsFixed) {
      return whole;
    } else if constexpr (std::is_same_v<Lane, float>) {
      return hn::ConvertTo(kTag, whole);
    } else {
      return hn::PromoteTo(kTag, whole);
    }
  }

  static HWY_INLINE void store(Vector values, Lane* to) { hn::StoreU(values, kTag, to); }

  static HWY_INLINE void store(Vector values, std::uint8_t* to) {
    const hn::Rebind<std::uint8_t, decltype(kTag)> bytes;
    hn::StoreU(hn::DemoteTo(bytes, values), bytes, to);
  }

  static HWY_INLINE Vector start(const FixedPass& pass) {
    return hn::Set(kTag, kIsFixed ? static_cast<Lane>(pass.start) : 0);
  }

  // float64 rounds the product too, and so equals the reference bit for bit.
  static HWY_INLINE Vector add_tap(Vector sum, Vector weight, Vector value, int tap_shift) {
    if constexpr (std::is_same_v<Lane, float>) {
      return hn::MulAdd(weight, value, sum);
    } else if constexpr (kIsFixed) {
      return sum + (tap_shift == 0 ? weight * value : hn::ShiftRightSame(weight * value, tap_shift));
    } else {
      return sum + weight * value;
    }
  }

  static HWY_INLINE Vector finish(Vector sum, const FixedPass& pass) {
    if constexpr (kIsFixed)
      return hn::Clamp(hn::ShiftRightSame(sum, pass.shift), hn::Zero(kTag), hn::Set(kTag, pass.most));
    return sum;
  }

  /// One vector from each row, transposed.
  template <class Stored>
  static HWY_INLINE Square turned_words(const Stored* const* rows, Index at) {
    Square square;
#pragma GCC unroll 16
    for (Index k = 0; k < kCount; ++k) {
      square[k] = load(reinterpret_cast<const Lane*>(rows[k] + at));
      // The hardware does not keep up with so many rows at once.
      hwy::Prefetch(rows[k] + at + 320 / sizeof(Stored));
    }
    transpose_square(kTag, square);
    return square;
  }

  /// Turns the rows on their side: vector `i` of `to` gets element `i` of each, for one vector's worth of a
  /// row. Bytes are turned while they are still packed, which takes far fewer shuffles.
  template <class Stored>
  static HWY_INLINE void turn(const Stored* const* rows, Index at, Lane* to) {
    constexpr Index kPacked = Index{sizeof(Lane)} / Index{sizeof(Stored)};
    const Square square = turned_words(rows, at);
#pragma GCC unroll 16
    for (Index k = 0; k < kCount; ++k) {
      if constexpr (kPacked == 1) {
        store(square[k], to + k * kCount);
      } else {
#pragma GCC unroll 8
        for (int byte = 0; byte < kPacked; ++byte)
          store(byte_of(square[k], byte), to + (k * kPacked + byte) * kCount);
      }
    }
  }

  static HWY_INLINE Vector byte_of(Vector packed, int byte) {
    const hn::RebindToUnsigned<decltype(kTag)> words;
    const Vector bits =
        hn::BitCast(kTag, hn::ShiftRightSame(hn::BitCast(words, packed), 8 * byte) & hn::Set(words, 0xff));
    if constexpr (kIsFixed) {
      return bits;
    } else {
      // At this power of two the lowest bit counts 1.
      const Vector whole = hn::Set(kTag, 1 / std::numeric_limits<Lane>::epsilon());
      return hn::Or(bits, whole) - whole;
    }
  }

  /// `Width` sums at once, before `finish`. `source_of(tap)` points at that many vectors.
  template <int Width, class SourceOf>
  static HWY_INLINE std::array<Vector, Width> totals(const Lane* weights, Index count, const FixedPass& pass,
                                                     int tap_shift, SourceOf source_of) {
    std::array<Vector, Width> sums;
#pragma GCC unroll 4
    for (int k = 0; k < Width; ++k) sums[k] = start(pass);
#pragma GCC unroll 2
    for (Index tap = 0; tap < count; ++tap) {
      const Vector weight = hn::Set(kTag, weights[tap]);
      const auto* source = source_of(tap);
#pragma GCC unroll 4
      for (int k = 0; k < Width; ++k)
        sums[k] = add_tap(sums[k], weight, load(source + k * kCount), tap_shift);
    }
    return sums;
  }

  /// `put(k, sum)` takes each result.
  template <int Width, class SourceOf, class Put>
  static HWY_INLINE void sum_taps(const Lane* weights, Index count, const FixedPass& pass, int tap_shift,
                                  SourceOf source_of, Put put) {
    const std::array<Vector, Width> sums = totals<Width>(weights, count, pass, tap_shift, source_of);
#pragma GCC unroll 4
    for (int k = 0; k < Width; ++k) put(k, finish(sums[k], pass));
  }

  /// The same for any number of vectors.
  template <class SourceOf, class Put>
  static HWY_INLINE void sum_vectors(Index vectors, const Lane* weights, Index count, const FixedPass& pass,
                                     int tap_shift, SourceOf source_of, Put put) {
    Index first = 0;
    const auto from_first = [&](Index tap) HWY_ATTR { return source_of(tap) + first * kCount; };
    const auto put_from_first = [&](int k, Vector sum) HWY_ATTR { put(first + k, sum); };
    for (; first + 4 <= vectors; first += 4)
      sum_taps<4>(weights, count, pass, tap_shift, from_first, put_from_first);
    if (vectors - first == 3) return sum_taps<3>(weights, count, pass, tap_shift, from_first, put_from_first);
    if (vectors - first == 2) return sum_taps<2>(weights, count, pass, tap_shift, from_first, put_from_first);
    if (vectors - first == 1) sum_taps<1>(weights, count, pass, tap_shift, from_first, put_from_first);
  }
};

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
