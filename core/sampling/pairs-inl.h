// The first pass in fixed point, two pixels at a time. Highway includes this once for each instruction set.
//
// That pass is bound by its loads and stores. With two neighbours in the halves of each lane there are half
// as many, and x86 multiplies and adds both halves in one instruction. Other targets order them differently.
#if defined(FOVEA_SAMPLING_PAIRS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FOVEA_SAMPLING_PAIRS_INL
#undef FOVEA_SAMPLING_PAIRS_INL
#else
#define FOVEA_SAMPLING_PAIRS_INL
#endif

#include "core/sampling/spans-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2

inline constexpr bool kSumsPairs = true;

using ByteRows = AcrossRows<std::int32_t, std::uint8_t>;

template <int Depth>
struct Pairs {
  using L = Lanes<std::int32_t>;
  using Vector = L::Vector;
  static constexpr int kPairsAtOnce = sizeof(Vector) / (2 * Depth);

  // Byte `at` of the turned rows, in byte `to` of each lane.
  static HWY_INLINE Vector moved_byte(const L::Square& words, int at, int to) {
    const int shift = 8 * (to - at % 4);
    return (shift >= 0 ? hn::ShiftLeftSame(words[at / 4], shift)
                       : hn::ShiftRightSame(words[at / 4], -shift)) &
           hn::Set(L::kTag, 0xff << (8 * to));
  }

  static HWY_NOINLINE void turn(const std::uint8_t* const* rows, Range read, std::int32_t* to) {
    for (Index at = read.start; at < read.stop;
         at += 2 * Depth * kPairsAtOnce, to += Depth * kPairsAtOnce * L::kCount) {
      const L::Square words = L::turned_words(rows, at);
#pragma GCC unroll 32
      for (int k = 0; k < Depth * kPairsAtOnce; ++k) {
        const int left = k / Depth * 2 * Depth + k % Depth;
        L::store(moved_byte(words, left, 0) | moved_byte(words, left + Depth, 2), to + k * L::kCount);
      }
    }
  }

  static HWY_INLINE Vector add_pair(Vector sum, Vector weights, Vector values) {
    const hn::Repartition<std::int16_t, decltype(L::kTag)> halves;
    Vector unused = sum;
    return hn::ReorderWidenMulAccumulate(L::kTag, hn::BitCast(halves, weights), hn::BitCast(halves, values),
                                         sum, unused);
  }

  template <bool IsSplit>
  static HWY_NOINLINE void sum(const PairTaps& taps, FixedPass pass, const std::int32_t* turned,
                               Index first_pair, Range columns, std::int32_t* to) {
    for (Index x = columns.start; x < columns.stop; ++x, to += Depth * L::kCount) {
      std::array<Vector, Depth> low;
      std::array<Vector, Depth> high;
      low.fill(L::start(pass));
      high.fill(hn::Zero(L::kTag));
      const std::int32_t* from = turned + (taps.first_pairs[x] - first_pair) * Depth * L::kCount;
      for (Index pair = taps.starts[x], stop = taps.starts[x + 1]; pair < stop;
           ++pair, from += Depth * L::kCount) {
#pragma GCC unroll 4
        for (int c = 0; c < Depth; ++c) {
          const Vector values = L::load(from + c * L::kCount);
          low[c] = add_pair(low[c], hn::Set(L::kTag, taps.low[pair]), values);
          if constexpr (IsSplit) high[c] = add_pair(high[c], hn::Set(L::kTag, taps.high[pair]), values);
        }
      }
#pragma GCC unroll 4
      for (int c = 0; c < Depth; ++c)
        L::store(L::finish(IsSplit ? low[c] + hn::ShiftLeft<PairTaps::kLowBits>(high[c]) : low[c], pass),
                 to + c * L::kCount);
    }
  }

  static void run(const Passes<std::int32_t>& passes, const std::uint8_t* const* rows, Range read,
                  const ColumnBlock& block, std::int32_t* turned, std::int32_t* sums) {
    turn(rows, read, turned);
    (passes.pairs.high.empty() ? sum<false> : sum<true>)(passes.pairs, passes.plan.across_pass, turned,
                                                         block.read.start / (2 * Depth), block.columns, sums);
  }
};

template <bool IsSplit>
HWY_NOINLINE void sum_some_windows(const WindowTaps& taps, FixedPass pass, const std::int32_t* starts,
                                   Range written, const ByteRows& rows) {
  using L = Lanes<std::int32_t>;
  const hn::Repartition<std::uint8_t, decltype(L::kTag)> bytes;
  const auto from = first_rows(rows.from);
  const auto next = first_rows(rows.next);
  const auto to = first_rows(rows.to);
  const Index stride = taps.stride;
  const Index stop = taps.pairs * stride;

  const std::array weights = {taps.low.data(), taps.high.data()};
  const auto* all_picks = reinterpret_cast<const std::uint8_t*>(taps.picks.data());
  for (Index element = written.start; element < written.stop; element += L::kCount) {
    std::array<L::Vector, kRowsTogether> low;
    std::array<L::Vector, kRowsTogether> high;
    low.fill(L::start(pass));
    high.fill(hn::Zero(L::kTag));
    for (const std::uint8_t* row : next) hwy::Prefetch(row + starts[element >> 2]);
    for (Index at = element; at < stop; at += stride) {
      const auto picks = hn::LoadU(bytes, all_picks + 4 * at);
#pragma GCC unroll 4
      for (Index k = 0; k < kRowsTogether; ++k) {
        const auto values = hn::BitCast(
            L::kTag, hn::TableLookupBytesOr0(load_blocks<1>(bytes, from[k], starts + (at >> 2)), picks));
        low[k] = Pairs<1>::add_pair(low[k], L::load(weights[0] + at), values);
        if constexpr (IsSplit) high[k] = Pairs<1>::add_pair(high[k], L::load(weights[1] + at), values);
      }
    }
#pragma GCC unroll 4
    for (Index k = 0; k < kRowsTogether; ++k)
      L::store(L::finish(IsSplit ? low[k] + hn::ShiftLeft<PairTaps::kLowBits>(high[k]) : low[k], pass),
               to[k] + (element - written.start));
  }
}

inline void sum_windows(const Passes<std::int32_t>& passes, const Strip<std::int32_t>& strip,
                        const ByteRows& rows) {
  const Index depth = passes.plan.in.depth;
  (passes.windows.high.empty()
       ? sum_some_windows<false>
       : sum_some_windows<true>)(passes.windows, passes.plan.across_pass, strip.window_starts.data(),
                                 {strip.columns.start * depth, strip.columns.stop * depth}, rows);
}

/// Turns the elements `read` of each row, which are the block's, and sums its columns.
inline void sum_pairs(const Passes<std::int32_t>& passes, const std::uint8_t* const* rows, Range read,
                      const ColumnBlock& block, std::int32_t* turned, std::int32_t* sums) {
  constexpr std::array kByDepth = {Pairs<1>::run, Pairs<2>::run, Pairs<3>::run, Pairs<4>::run};
  kByDepth[passes.plan.in.depth - 1](passes, rows, read, block, turned, sums);
}

#else

inline constexpr bool kSumsPairs = false;

#endif

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
