// Reading a few neighbouring elements at scattered places. Highway includes this once for each instruction
// set.
#if defined(FOVEA_SAMPLING_GATHER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FOVEA_SAMPLING_GATHER_INL
#undef FOVEA_SAMPLING_GATHER_INL
#else
#define FOVEA_SAMPLING_GATHER_INL
#endif

#include <algorithm>
#include <array>

#include "core/sampling/patch_taps.h"
#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

template <Index Count, class Tag>
HWY_NOINLINE std::array<hn::Vec<Tag>, Count> gather_plainly(Tag tag, const hn::TFromD<Tag>* from,
                                                            const std::int32_t* places, Index size) {
  std::array<hn::Vec<Tag>, Count> runs;
  for (Index j = 0; j < Count; ++j) {
    std::array<hn::TFromD<Tag>, hn::MaxLanes(Tag())> lanes;
    for (std::size_t k = 0; k < lanes.size(); ++k) lanes[k] = from[std::min(places[k] + j, size - 1)];
    runs[j] = hn::LoadU(tag, lanes.data());
  }
  return runs;
}

/// Lane k of vector j is `from[places[k] + j]`, or the last of `size` elements for what lies past them.
/// Loading blocks and turning them is several times as fast as the processor's own gather.
template <Index Count, class Tag>
HWY_INLINE std::array<hn::Vec<Tag>, Count> gather_runs(Tag tag, const hn::TFromD<Tag>* from,
                                                       const std::int32_t* places, Index size) {
  static_assert(Count <= 4);
  constexpr Index kBlock = 16 / sizeof(*from);
  if constexpr (Index{hn::MaxLanes(Tag())} < kBlock) {
    return gather_plainly<Count>(tag, from, places, size);
  } else {
    const hn::Rebind<std::int32_t, Tag> ints;
    const auto last = static_cast<std::int32_t>(std::min<Index>(size - 4, INT32_MAX));
    if (HWY_UNLIKELY(!hn::AllFalse(ints, hn::LoadU(ints, places) > hn::Set(ints, last))))
      return gather_plainly<Count>(tag, from, places, size);
    const auto zipped = [&](auto a, auto b) HWY_ATTR {
      return std::array{InterleaveLower(tag, a, b), InterleaveUpper(tag, a, b)};
    };
    const auto blocks = [&](Index lane, Index element)
                            HWY_ATTR { return load_blocks<kBlock>(tag, from + element, places + lane); };
    std::array<std::array<hn::Vec<Tag>, 2>, 2> all;
    if constexpr (kBlock == 4) {
      const auto even = zipped(blocks(0, 0), blocks(2, 0));
      const auto odd = zipped(blocks(1, 0), blocks(3, 0));
      all = {zipped(even[0], odd[0]), zipped(even[1], odd[1])};
    } else {
      all = {zipped(blocks(0, 0), blocks(1, 0)), zipped(blocks(0, 2), blocks(1, 2))};
    }
    std::array<hn::Vec<Tag>, Count> runs;
    for (Index j = 0; j < Count; ++j) runs[j] = all[j / 2][j % 2];
    return runs;
  }
}

inline constexpr int kMostPlaces = PatchTaps<float>::kMostPixels;

/// They are all written before any is read, since reading a lane of a vector that has just been stored is
/// slow.
struct Places {
  alignas(64) std::array<std::int32_t, kMostPlaces> at;

  /// `place(k)` for `count` pixels, and 0 up to the end of a vector.
  template <class Place>
  HWY_INLINE void assign(Index count, Place place) {
    if (count % kLanes != 0) hn::Store(hn::Zero(kInts), kInts, &at[count / kLanes * kLanes]);
    for (Index k = 0; k < count; ++k) at[k] = place(k);
  }
};

/// Taps that lie within `Count` neighbouring columns, as one run in each of `Count` rows. At an edge several
/// may name one column.
template <Index Count, class Real>
class TapRuns {
 public:
  using Factors = std::array<std::array<Real, kMostPlaces>, Count>;

  /// `rows` and `columns` are sources by tap and pixel.
  template <class Sources>
  HWY_INLINE TapRuns(const Sources& rows, std::int32_t row_stride, const Sources& columns, Index count)
      : count_(count) {
    Places first;
    first.assign(count, [&](Index k) HWY_ATTR {
      std::int32_t least = columns[0][k];
      for (Index j = 1; j < Count; ++j) least = std::min(least, columns[j][k]);
      return least;
    });
    for (Index i = 0; i < Count; ++i) {
      starts_[i].assign(count, [&](Index k) HWY_ATTR { return rows[i][k] * row_stride + first.at[k]; });
      for (Index k = 0; k < count; ++k) offsets_[i][k] = static_cast<Real>(columns[i][k] - first.at[k]);
    }
  }

  const std::int32_t* starts(Index row, Index pixel) const { return &starts_[row].at[pixel]; }

  /// From a factor for each tap to one for each column.
  template <class ByTap>
  HWY_INLINE void fold(const ByTap& factors, Factors& to) const {
    for_vectors<Real>(count_, [&](Index k, auto at) HWY_ATTR {
#pragma GCC unroll 4
      for (Index column = 0; column < Count; ++column) {
        auto sum = splat<Real>(0);
#pragma GCC unroll 4
        for (Index j = 0; j < Count; ++j)
          sum += hn::IfThenElseZero(at.load(&offsets_[j][k]) == splat<Real>(static_cast<Real>(column)),
                                    at.load(&factors[j][k]));
        Whole::store(sum, &to[column][k]);
      }
    });
  }

 private:
  std::array<Places, Count> starts_;
  alignas(64) Factors offsets_;
  Index count_;
};

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
