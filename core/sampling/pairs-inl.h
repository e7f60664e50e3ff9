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

#include "core/sampling/lanes-inl.h"
#include "core/sampling/passes_simd.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

using ByteRows = std::array<const std::uint8_t*, Lanes<std::int32_t>::kCount>;

/// Turns the elements `read` of each row, which start at an even pixel `first_pixel`, and sums these columns.
using PairedPass = void (*)(const Passes<std::int32_t>&, const ByteRows&, Range read, Index first_pixel,
                            Range columns, std::int32_t* turned, std::int32_t* sums);

inline constexpr Index kWindowedRows = 4;

/// Some rows of a first pass that needs no turning.
struct WindowedRows {
  std::array<const std::uint8_t*, kWindowedRows> from;
  std::array<std::int32_t*, kWindowedRows> to;
  Range written;
  Index ahead;                 ///< From a row to one that a later call is likely to read.
  const std::int32_t* starts;  ///< As in WindowTaps, but within these rows.
};
using WindowedPass = void (*)(const WindowTaps&, FixedPass, const WindowedRows&);

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2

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

  static HWY_NOINLINE void turn(const ByteRows& rows, Range read, std::int32_t* to) {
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

  static void run(const Passes<std::int32_t>& passes, const ByteRows& rows, Range read, Index first_pixel,
                  Range columns, std::int32_t* turned, std::int32_t* sums) {
    turn(rows, read, turned);
    (passes.pairs.high.empty() ? sum<false> : sum<true>)(passes.pairs, passes.plan.across_pass, turned,
                                                         first_pixel / 2, columns, sums);
  }
};

template <bool IsSplit>
HWY_NOINLINE void sum_windows(const WindowTaps& taps, FixedPass pass, const WindowedRows& given) {
  using L = Lanes<std::int32_t>;
  const hn::Repartition<std::uint8_t, decltype(L::kTag)> bytes;
  const WindowedRows rows = given;
  const Index stride = taps.stride;
  const Index stop = taps.pairs * stride;
  const Index ahead = rows.ahead;
  const std::array weights = {taps.low.data(), taps.high.data()};
  const auto* all_picks = reinterpret_cast<const std::uint8_t*>(taps.picks.data());
  for (Index element = rows.written.start; element < rows.written.stop; element += L::kCount) {
    std::array<L::Vector, kWindowedRows> low;
    std::array<L::Vector, kWindowedRows> high;
    low.fill(L::start(pass));
    high.fill(hn::Zero(L::kTag));
    // The hardware loses its way among short rows, so those that are likely next are fetched meanwhile.
    for (const std::uint8_t* row : rows.from) hwy::Prefetch(row + ahead + rows.starts[element >> 2]);
    for (Index at = element; at < stop; at += stride) {
      const auto picks = hn::LoadU(bytes, all_picks + 4 * at);
#pragma GCC unroll 4
      for (Index k = 0; k < kWindowedRows; ++k) {
        const auto values = hn::BitCast(
            L::kTag,
            hn::TableLookupBytesOr0(load_blocks<1>(bytes, rows.from[k], rows.starts + (at >> 2)), picks));
        low[k] = Pairs<1>::add_pair(low[k], L::load(weights[0] + at), values);
        if constexpr (IsSplit) high[k] = Pairs<1>::add_pair(high[k], L::load(weights[1] + at), values);
      }
    }
#pragma GCC unroll 4
    for (Index k = 0; k < kWindowedRows; ++k)
      L::store(L::finish(IsSplit ? low[k] + hn::ShiftLeft<PairTaps::kLowBits>(high[k]) : low[k], pass),
               rows.to[k] + (element - rows.written.start));
  }
}

inline WindowedPass windowed_pass(const WindowTaps& taps) {
  return taps.pairs == 0 ? nullptr : (taps.high.empty() ? sum_windows<false> : sum_windows<true>);
}

inline PairedPass paired_pass(Index depth) {
  return depth > 4 ? nullptr
                   : std::array<PairedPass, 4>{Pairs<1>::run, Pairs<2>::run, Pairs<3>::run,
                                               Pairs<4>::run}[depth - 1];
}

#else

inline WindowedPass windowed_pass(const WindowTaps& /*taps*/) { return nullptr; }
inline PairedPass paired_pass(Index /*depth*/) { return nullptr; }

#endif

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
