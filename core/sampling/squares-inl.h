// Sums of two by two neighbours in images of up to four channels. Highway includes this once for each
// instruction set.
#if defined(FOVEA_SAMPLING_SQUARES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FOVEA_SAMPLING_SQUARES_INL
#undef FOVEA_SAMPLING_SQUARES_INL
#else
#define FOVEA_SAMPLING_SQUARES_INL
#endif

#include <algorithm>
#include <array>

#include "core/sampling/patch_taps.h"
#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

template <class Tag, class Stored>
HWY_INLINE hn::Vec<Tag> load_pixel(Tag tag, const Stored* from) {
  if constexpr (std::is_same_v<Stored, hn::TFromD<Tag>>) {
    return hn::LoadU(tag, from);
  } else {
    return hn::ConvertTo(tag, hn::PromoteTo(hn::Rebind<std::int32_t, Tag>(),
                                            hn::LoadU(hn::Rebind<std::uint8_t, Tag>(), from)));
  }
}

/// Each `Run` lanes come from another place.
template <Index Run, class Tag, class Stored>
HWY_INLINE hn::Vec<Tag> load_runs(Tag tag, const Stored* image, const std::int32_t* places) {
  if constexpr (hn::MaxLanes(Tag()) <= Run) {
    return load_pixel(tag, image + *places);
  } else {
    const hn::Half<Tag> half;
    // Found by its arguments, since the scalar target has none.
    return Combine(tag, load_runs<Run>(half, image, places + hn::MaxLanes(half) / Run),
                   load_runs<Run>(half, image, places));
  }
}

/// A vector of a few pixels, each of which may read up to eight elements from its corner on.
template <Index Depth, class Lane>
class SquareLanes {
 public:
  static constexpr std::conditional_t<Depth == 1, hn::CappedTag<Lane, 1>, hn::ScalableTag<Lane>> kTag{};
  static constexpr Index kCount = hn::MaxLanes(decltype(kTag)());
  static constexpr Index kPixels = std::max<Index>(1, kCount / 4);
  using Vector = decltype(hn::Zero(kTag));

  /// Each pixel's weight in all of its lanes.
  static HWY_INLINE Vector spread(const Lane* weights) {
    if constexpr (kPixels == 1) {
      return hn::Set(kTag, *weights);
    } else {
      return hn::TableLookupLanes(hn::LoadDup128(kTag, weights), hn::SetTableIndices(kTag, kOwners.data()));
    }
  }

  /// The pixels at the corners, and those to their right.
  template <class Stored>
  static HWY_INLINE std::array<Vector, 2> neighbours(const Stored* row, const std::int32_t* corners) {
    if constexpr (kReadsPairs) {
      const Vector first = load_runs<8>(kTag, row, corners);
      const Vector second = load_runs<8>(kTag, row, corners + kPixels / 2);
      const hn::RebindToSigned<decltype(kTag)> ints;
      return {lookup_two(first, second, hn::LoadU(ints, kLeft.data())),
              lookup_two(first, second, hn::LoadU(ints, kRight.data()))};
    } else {
      return {load_runs<4>(kTag, row, corners), load_runs<4>(kTag, row + Depth, corners)};
    }
  }

  /// With no lanes between the pixels.
  static HWY_INLINE Vector packed(Vector pixels) {
    if constexpr (kPixels == 1 || kReadsPairs) {
      return pixels;
    } else {
      return hn::TableLookupLanes(pixels, hn::SetTableIndices(kTag, kLeft.data()));
    }
  }

 private:
  // The loads bound this work, and where a shuffle can pick from two vectors, one load serves two neighbours.
  static constexpr bool kReadsPairs = HWY_ARCH_X86 != 0 && sizeof(Vector) == 64;
  using Table = std::array<hwy::MakeSigned<Lane>, kCount>;

  // For each packed lane, `run` times its pixel, plus its channel and `offset`.
  static constexpr Table places(Index run, Index offset) {
    Table table{};
    for (Index lane = 0; lane < kCount; ++lane)
      table[lane] = std::min(lane / Depth, kPixels - 1) * run + lane % Depth + offset;
    return table;
  }
  static constexpr Table kLeft = places(kReadsPairs ? 8 : 4, 0);
  static constexpr Table kRight = places(8, Depth);
  static constexpr Table kOwners = [] {
    Table table{};
    for (Index lane = 0; lane < kCount; ++lane)
      table[lane] = std::min(lane / (kReadsPairs ? Depth : 4), kPixels - 1);
    return table;
  }();
};

/// `next` are the taps that follow in this image, if any. Gives the last few pixels, which fill no vector,
/// and clears `is_sound` if a tap of weight 0 may have spoilt a sum.
template <Index Depth, class Lane, class Stored>
HWY_NOINLINE Range sum_squares(const PatchTaps<Lane>& taps, const PatchTaps<Lane>* next, const Stored* image,
                               Index row_stride, Range pixels, Lane* HWY_RESTRICT to, bool& is_sound) {
  using S = SquareLanes<Depth, Lane>;

  // Fetching further ahead would overflow the first cache where each pixel has lines of its own.
  constexpr Index kAhead = 128;
  alignas(64) std::array<std::int32_t, PatchTaps<Lane>::kMostPixels + kAhead> corners;
  const Index count = taps.pixels.size();
  const Index known = next ? std::min(kAhead, next->pixels.size()) : 0;
  for (Index i = pixels.start; i < count; ++i)
    corners[i] = taps.down.sources[0][i] + taps.across.sources[0][i];
  for (Index i = 0; i < known; ++i)
    corners[count + i] = next->down.sources[0][i] + next->across.sources[0][i];
  std::fill_n(corners.begin() + count + known, kAhead - known, 0);
  auto spoilt = hn::Zero(S::kTag);
  for (; pixels.size() >= S::kPixels; pixels.start += S::kPixels, to += S::kPixels * Depth) {
    const Index pixel = pixels.start;
#pragma GCC unroll 4
    for (Index k = 0; k < S::kPixels; ++k) {
      // The upper row has mostly been a lower one before. A load from the lower often lies in two cache
      // lines.
      const Stored* corner = image + corners[pixel + kAhead + k];
      hwy::Prefetch(corner + Depth);
      hwy::Prefetch(corner + row_stride);
      if (Depth > 1) hwy::Prefetch(corner + row_stride + 7);
    }
    hwy::Prefetch(to + 512);
    const std::array across = {S::spread(&taps.across.weights[0][pixel]),
                               S::spread(&taps.across.weights[1][pixel])};
    auto sum = hn::Zero(S::kTag);
#pragma GCC unroll 2
    for (int i = 0; i < 2; ++i) {
      const auto [left, right] = S::neighbours(image + i * row_stride, &corners[pixel]);
      sum = hn::MulAdd(S::spread(&taps.down.weights[i][pixel]),
                       hn::MulAdd(across[1], right, across[0] * left), sum);
    }
    hn::StoreU(S::packed(sum), S::kTag, to);
    spoilt = spoilt + sum;
  }
  is_sound = hn::AllFalse(S::kTag, hn::IsNaN(spoilt));
  return pixels;
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
