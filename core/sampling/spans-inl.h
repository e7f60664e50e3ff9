// The pass across, for taps that a shuffle picks from a span of the row. Highway includes this once for each
// instruction set.
#if defined(FOVEA_SAMPLING_SPANS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FOVEA_SAMPLING_SPANS_INL
#undef FOVEA_SAMPLING_SPANS_INL
#else
#define FOVEA_SAMPLING_SPANS_INL
#endif

#include <array>
#include "core/sampling/lanes-inl.h"
#include "core/sampling/passes.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

/// Some rows of the pass across, from the first element of their strip.
template <class Lane, class Stored>
struct AcrossRows {
  static constexpr Index kMost = std::max(kRowsTogether, Lanes<Lane>::kCount);
  std::array<const Stored*, kMost> from;
  std::array<const Stored*, kMost>
      next;  ///< The hardware loses its way among short rows, so these are fetched.
  std::array<Lane*, kMost> to;
};

/// In registers, which no store can change.
template <class Pointer, std::size_t Count>
HWY_INLINE std::array<Pointer, kRowsTogether> first_rows(const std::array<Pointer, Count>& rows) {
  return {rows[0], rows[1], rows[2], rows[3]};
}

template <class Lane, class Stored>
HWY_NOINLINE void sum_spans(const SpanTaps<Lane>& taps, Index depth, FixedPass /*pass*/,
                            const AcrossRows<Lane, Stored>& rows) {
  using L = Lanes<Lane>;
  const hn::RebindToSigned<decltype(L::kTag)> ints;
  const auto from = first_rows(rows.from);
  const auto next = first_rows(rows.next);
  const auto to = first_rows(rows.to);
  const Index rounds = taps.rounds;
  const auto pixel = hn::Set(ints, static_cast<hwy::MakeSigned<Lane>>(depth));
  const auto* all_picks = taps.picks.data();
  const Lane* weights = taps.weights.data();
  for (const auto [source, target] : taps.steps) {
    std::array<typename L::Vector, kRowsTogether> lower;
    std::array<typename L::Vector, kRowsTogether> upper;
    std::array<typename L::Vector, kRowsTogether> sums;
#pragma GCC unroll 4
    for (Index k = 0; k < kRowsTogether; ++k) {
      if (next[0] != from[0]) hwy::Prefetch(next[k] + source);
      lower[k] = L::load(from[k] + source);
      upper[k] = L::load(from[k] + source + L::kCount);
      sums[k] = hn::Zero(L::kTag);
    }
    auto picks = hn::Load(ints, all_picks);
    all_picks += L::kCount;
    for (Index round = 0; round < rounds; ++round, weights += L::kCount, picks += pixel) {
      const auto weight = L::load(weights);
      // What weighs 0 is no tap, so a NaN there must not spread.
      const auto is_tap = weight != hn::Zero(L::kTag);
#pragma GCC unroll 4
      for (Index k = 0; k < kRowsTogether; ++k)
        sums[k] =
            L::add_tap(sums[k], weight, hn::IfThenElseZero(is_tap, lookup_two(lower[k], upper[k], picks)), 0);
    }
#pragma GCC unroll 4
    for (Index k = 0; k < kRowsTogether; ++k) L::store(sums[k], to[k] + target);
  }
}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3

// Three instructions beyond AVX-512 are assembly, since Highway has no sound target for them.
inline bool sums_quads() {
  return __builtin_cpu_supports("avx512vnni") != 0 && __builtin_cpu_supports("avx512vbmi") != 0;
}

using Quads = Lanes<std::int32_t>::Vector;

template <bool FitsOneVector>
HWY_INLINE Quads pick_quads(const std::uint8_t* from, Quads picks) {
  Quads bytes{_mm512_loadu_si512(from)};
  if constexpr (FitsOneVector) {
    asm("vpermb %0, %1, %0" : "+v"(bytes.raw) : "v"(picks.raw));
  } else {
    asm("vpermt2b %2, %1, %0"
        : "+v"(bytes.raw)
        : "v"(picks.raw), "v"(_mm512_loadu_si512(from + sizeof(Quads))));
  }
  return bytes;
}

HWY_INLINE Quads add_quad(Quads sum, Quads signed_weights, Quads values) {
  asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(values.raw), "v"(signed_weights.raw));
  return sum;
}

template <int Digits, bool FitsOneVector>
HWY_NOINLINE void sum_quad_spans(const SpanTaps<std::int32_t>& taps, Index depth, FixedPass pass,
                                 const AcrossRows<std::int32_t, std::uint8_t>& rows) {
  using L = Lanes<std::int32_t>;
  const auto from = first_rows(rows.from);
  const auto next = first_rows(rows.next);
  const auto to = first_rows(rows.to);
  const Index reach = 4 * depth * taps.rounds;
  const std::int32_t* all_picks = taps.picks.data();
  const std::int32_t* weights = taps.weights.data();
  for (const auto [source, target] : taps.steps) {
    std::array<std::array<Quads, Digits>, kRowsTogether> sums;
#pragma GCC unroll 4
    for (Index k = 0; k < kRowsTogether; ++k) {
      hwy::Prefetch(next[k] + source);
      if (!FitsOneVector) hwy::Prefetch(next[k] + source + sizeof(Quads));
#pragma GCC unroll 3
      for (int digit = 0; digit < Digits; ++digit)
        sums[k][digit] = digit == 0 ? L::start(pass) : hn::Zero(L::kTag);
    }
    const Quads picks = L::load(all_picks);
    all_picks += L::kCount;
    for (Index at = source; at < source + reach; at += 4 * depth, weights += Digits * L::kCount) {
      std::array<Quads, Digits> digits;
#pragma GCC unroll 3
      for (int digit = 0; digit < Digits; ++digit) digits[digit] = L::load(weights + digit * L::kCount);
#pragma GCC unroll 4
      for (Index k = 0; k < kRowsTogether; ++k) {
        const Quads values = pick_quads<FitsOneVector>(from[k] + at, picks);
#pragma GCC unroll 3
        for (int digit = 0; digit < Digits; ++digit)
          sums[k][digit] = add_quad(sums[k][digit], digits[digit], values);
      }
    }
#pragma GCC unroll 4
    for (Index k = 0; k < kRowsTogether; ++k) {
      Quads total = sums[k][0] + hn::ShiftLeft<8>(sums[k][1]);
      if constexpr (Digits == 3) total += hn::ShiftLeft<16>(sums[k][2]);
      L::store(L::finish(total, pass), to[k] + target);
    }
  }
}

HWY_INLINE void sum_spans(const SpanTaps<std::int32_t>& taps, Index depth, FixedPass pass,
                          const AcrossRows<std::int32_t, std::uint8_t>& rows) {
  constexpr std::array kKinds = {sum_quad_spans<2, false>, sum_quad_spans<2, true>, sum_quad_spans<3, false>,
                                 sum_quad_spans<3, true>};
  kKinds[2 * (taps.digits - 2) + (taps.fits_one_vector ? 1 : 0)](taps, depth, pass, rows);
}

inline constexpr bool kMaySumQuads = true;

#else

inline bool sums_quads() { return false; }
inline constexpr bool kMaySumQuads = false;

#endif

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
