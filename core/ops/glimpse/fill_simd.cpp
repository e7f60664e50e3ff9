#include "core/ops/glimpse/fill_simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/glimpse/fill_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

template <class Store>
HWY_INLINE bool fill_with(const FillTable::Columns& table, const float* draws, Index count, Index channel,
                          Store store) {
  constexpr Index kStep = hn::MaxLanes(kDoubles);
  const Index period = table.period;
  const bool marks_ties = !table.farthest_from_whole.empty();
  auto any_tie = hn::FirstN(kDoubles, 0);
  // Vectors that start at the same channel go together, with its ranges in registers.
  const Index round = table.channels * kStep >> std::countr_zero<std::uint64_t>(table.channels | kStep);
  for (Index first = 0; first < std::min(count, round); first += kStep) {
    const Doubles base = Whole::load(&table.half_base[channel]);
    const Doubles gain = Whole::load(&table.half_gain[channel]);
    const Doubles lo = Whole::load(&table.lo[channel]);
    const Doubles hi = Whole::load(&table.hi[channel]);
    const Doubles farthest = marks_ties ? Whole::load(&table.farthest_from_whole[channel]) : hi;
    for (Index i = first; i < count; i += round) {
      const Doubles half = base + Whole::widened(draws + i) * gain;
      Doubles value = hn::Min(hn::Max(half + half, lo), hi);
      if (marks_ties) {
        const auto tie = hn::Abs(value - hn::Round(value)) > farthest;
        any_tie = hn::Or(any_tie, tie);
        value = hn::IfThenElse(tie, hn::NaN(kDoubles), value);
      }
      store(value, i);
    }
    channel += kStep - (channel + kStep >= period ? period : 0);
  }
  return !hn::AllFalse(kDoubles, any_tie);
}

bool fill_kernel(const FillTable::Columns& table, const float* draws, Index count, Index channel,
                 double* out) {
  return fill_with(table, draws, count, channel,
                   [out](Doubles value, Index i) HWY_ATTR { hn::StoreU(value, kDoubles, out + i); });
}

void fill_floats_kernel(const FillTable::Columns& table, const float* draws, Index count, Index channel,
                        float* out) {
  constexpr Index kStep = hn::MaxLanes(kDoubles);
  fill_with(table, draws, count, channel, [=](Doubles value, Index i) HWY_ATTR {
    const hn::Rebind<float, decltype(kDoubles)> narrow;
    if (i + kStep <= count) return hn::StoreU(hn::DemoteTo(narrow, value), narrow, out + i);
    std::array<float, kStep> last;
    hn::StoreU(hn::DemoteTo(narrow, value), narrow, last.data());
    for (Index lane = 0; lane < kStep; ++lane)
      out[std::min(i + lane, count - 1)] = last[std::min(lane, count - 1 - i)];
  });
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(fill_kernel);
HWY_EXPORT(fill_floats_kernel);

void FillTable::tabulate(Noise noise, const FillRange* ranges, Index channels, bool marks_ties) {
  constexpr Index kMostDoubles = 8;
  columns_.channels = channels;
  columns_.period = ceil_div(kMostDoubles, channels) * channels;
  const bool uniform = noise == Noise::uniform;
  const Index size = columns_.period + kMostDoubles;
  for (auto* column : {&columns_.half_base, &columns_.half_gain, &columns_.lo, &columns_.hi})
    column->resize(size);
  columns_.farthest_from_whole.resize(marks_ties ? size : 0);
  for (Index i = 0, channel = 0; i < size; ++i, channel = channel + 1 < channels ? channel + 1 : 0) {
    const FillRange& range = ranges[channel];
    columns_.half_base[i] = (uniform ? range.lo : range.mean) / 2;
    columns_.half_gain[i] = uniform ? range.hi / 2 - range.lo / 2 : range.sigma / 2;
    columns_.lo[i] = range.lo;
    columns_.hi[i] = range.hi;
    if (marks_ties) columns_.farthest_from_whole[i] = 0.5 - 1e-5 * range.sigma;
  }
}

bool FillTable::apply(const float* draws, Index count, Index channel, double* out) const {
  return HWY_DYNAMIC_DISPATCH(fill_kernel)(columns_, draws, count, channel, out);
}

void FillTable::apply(const float* draws, Index count, Index channel, float* out) const {
  HWY_DYNAMIC_DISPATCH(fill_floats_kernel)(columns_, draws, count, channel, out);
}

}  // namespace fovea::simd
#endif
