// Both passes in fixed point with VNNI, four taps an instruction. Highway includes this once for each
// instruction set.
#if defined(FOVEA_SAMPLING_QUADS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FOVEA_SAMPLING_QUADS_INL
#undef FOVEA_SAMPLING_QUADS_INL
#else
#define FOVEA_SAMPLING_QUADS_INL
#endif

#include <array>
#include "core/sampling/spans-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3

// Three instructions beyond AVX-512 are assembly, since Highway has no sound target for them.
inline bool sums_quads() {
  return __builtin_cpu_supports("avx512vnni") != 0 && __builtin_cpu_supports("avx512vbmi") != 0;
}

using Quads = Lanes<std::int32_t>::Vector;

template <bool FitsOneVector>
HWY_INLINE Quads pick_quads(Quads lower, Quads upper, Quads picks) {
  if constexpr (FitsOneVector) {
    asm("vpermb %0, %1, %0" : "+v"(lower.raw) : "v"(picks.raw));
  } else {
    asm("vpermt2b %2, %1, %0" : "+v"(lower.raw) : "v"(picks.raw), "v"(upper.raw));
  }
  return lower;
}

HWY_INLINE Quads add_quad(Quads sum, Quads signed_weights, Quads values) {
  asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(values.raw), "v"(signed_weights.raw));
  return sum;
}

template <std::size_t Digits>
HWY_INLINE Quads shifted_total(const std::array<Quads, Digits>& sums, const FixedPass& pass) {
  Quads total = sums[0] + hn::ShiftLeft<8>(sums[1]);
  if constexpr (Digits == 3) total += hn::ShiftLeft<16>(sums[2]);
  return hn::ShiftRightSame(total, pass.shift);
}

// Saturates.
HWY_INLINE Quads bytes_of_each_lane(const std::array<Quads, 4>& rows) {
  const __m512i blocks = _mm512_packus_epi16(_mm512_packs_epi32(rows[0].raw, rows[1].raw),
                                             _mm512_packs_epi32(rows[2].raw, rows[3].raw));
  return Quads{
      _mm512_shuffle_epi8(blocks, _mm512_set4_epi32(0x0f0b0703, 0x0e0a0602, 0x0d090501, 0x0c080400))};
}

/// The pass down over such lines. `length` is at least a vector's.
template <int Digits, class Lane>
HWY_NOINLINE void sum_quad_lines(const Lane* const* lines, const Lane* weights, Index count, FixedPass pass,
                                 Index length, std::uint8_t* to) {
  using L = Lanes<Lane>;
  const auto totals = [&]<Index Width>(Index at, std::integral_constant<Index, Width>) HWY_ATTR
      __attribute__((always_inline)) {
    std::array<std::array<Quads, Digits>, Width> sums;
#pragma GCC unroll 12
    for (Index k = 0; k < Width * Digits; ++k)
      sums[k / Digits][k % Digits] = k % Digits == 0 ? L::start(pass) : hn::Zero(L::kTag);
    for (Index line = 0; line < count; ++line) {
#pragma GCC unroll 4
      for (Index k = 0; k < Width; ++k) {
        const Quads values = L::load(lines[line] + at + k * L::kCount);
#pragma GCC unroll 3
        for (int digit = 0; digit < Digits; ++digit)
          sums[k][digit] = add_quad(sums[k][digit], hn::Set(L::kTag, weights[line * Digits + digit]), values);
      }
    }
    std::array<Quads, Width> shifted;
#pragma GCC unroll 4
    for (Index k = 0; k < Width; ++k) shifted[k] = shifted_total(sums[k], pass);
    return shifted;
  };
  Index done = 0;
  for (; done + 4 * L::kCount <= length; done += 4 * L::kCount)
    store_bytes(totals(done, std::integral_constant<Index, 4>()), to + done);
  for (; done < length; done += L::kCount) {
    const Index at = std::min(done, length - L::kCount);
    L::store(totals(at, std::integral_constant<Index, 1>())[0], to + at);
  }
}

template <int Digits, bool FitsOneVector, int RoundsALoad>
HWY_NOINLINE void sum_quad_spans(const Passes<std::int32_t>& passes, const SpanTaps<std::int32_t>& taps,
                                 const AcrossRows<std::int32_t, std::uint8_t>& rows) {
  using L = Lanes<std::int32_t>;
  const Index depth = passes.plan.in.depth;
  const FixedPass pass = passes.plan.across_pass;
  const bool packs = passes.rows_a_line > 1;
  const auto from = first_rows(rows.from);
  const auto next = first_rows(rows.next);
  const auto to = first_rows(rows.to);
  const Index rounds = taps.rounds;
  const Quads four_pixels = hn::Set(L::kTag, static_cast<std::int32_t>(0x04040404 * depth));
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
    const auto add_rounds = [&](Index at, int count) HWY_ATTR __attribute__((always_inline)) {
#pragma GCC unroll 4
      for (Index k = 0; k < kRowsTogether; ++k) {
        const Quads lower{_mm512_loadu_si512(from[k] + at)};
        const Quads upper{_mm512_loadu_si512(from[k] + at + sizeof(Quads))};
#pragma GCC unroll 2
        for (int round = 0; round < count; ++round) {
          const Quads values =
              pick_quads<FitsOneVector>(lower, upper, round == 0 ? picks : picks + four_pixels);
#pragma GCC unroll 3
          for (int digit = 0; digit < Digits; ++digit)
            sums[k][digit] =
                add_quad(sums[k][digit], L::load(weights + (round * Digits + digit) * L::kCount), values);
        }
      }
      weights += L::kCount * Digits * count;
    };
    Index round = 0;
    for (; round + RoundsALoad <= rounds; round += RoundsALoad)
      add_rounds(source + round * 4 * depth, RoundsALoad);
    if (RoundsALoad > 1 && round < rounds) add_rounds(source + round * 4 * depth, 1);
    std::array<Quads, kRowsTogether> totals;
#pragma GCC unroll 4
    for (Index k = 0; k < kRowsTogether; ++k) totals[k] = shifted_total(sums[k], pass);
    if (packs) {
      L::store(bytes_of_each_lane(totals), to[0] + target);
      continue;
    }
#pragma GCC unroll 4
    for (Index k = 0; k < kRowsTogether; ++k)
      L::store(hn::Clamp(totals[k], hn::Zero(L::kTag), hn::Set(L::kTag, pass.most)), to[k] + target);
  }
}

template <int Digits>
inline constexpr std::array kQuadSummers = {sum_quad_spans<Digits, false, 1>,
                                            sum_quad_spans<Digits, false, 2>, sum_quad_spans<Digits, true, 1>,
                                            sum_quad_spans<Digits, true, 2>};

HWY_INLINE void sum_spans(const Passes<std::int32_t>& passes, const SpanTaps<std::int32_t>& taps,
                          const AcrossRows<std::int32_t, std::uint8_t>& rows) {
  const Index depth = passes.plan.in.depth;
  const auto holds = [&](Index vectors, Index rounds) {
    return (taps.widest_step - 1 + 4 * rounds) * depth <= vectors * Index{sizeof(Quads)};
  };
  constexpr std::array kByDigits = {kQuadSummers<2>, kQuadSummers<3>};
  const bool is_short = holds(1, 1);
  const bool shares_loads = taps.rounds > 1 && holds(is_short ? 1 : 2, 2);
  kByDigits[taps.digits - 2][(is_short ? 2 : 0) + (shares_loads ? 1 : 0)](passes, taps, rows);
}

inline constexpr bool kMaySumQuads = true;

#else

inline bool sums_quads() { return false; }
inline constexpr bool kMaySumQuads = false;

#endif

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
