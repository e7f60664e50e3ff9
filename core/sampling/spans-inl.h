// The pass across, for real taps that a shuffle picks from a span of the row. Highway includes this once for
// each instruction set.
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
HWY_NOINLINE void sum_spans(const Passes<Lane>& passes, const SpanTaps<Lane>& taps,
                            const AcrossRows<Lane, Stored>& rows) {
  using L = Lanes<Lane>;
  const hn::RebindToSigned<decltype(L::kTag)> ints;
  const auto from = first_rows(rows.from);
  const auto next = first_rows(rows.next);
  const auto to = first_rows(rows.to);
  const Index rounds = taps.rounds;
  const auto pixel = hn::Set(ints, static_cast<hwy::MakeSigned<Lane>>(passes.plan.in.depth));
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

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
