#include "core/sampling/plane_sums_simd.h"

#include <cmath>
#include "core/tensor/values.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/sampling/plane_sums_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/sampling/gather-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

// A vector runs along the pixels, and reads the taps of a row together. `runs(plane, size, row, pixel)` gives
// those, which `across` weighs.
template <Index Count, class Lane, class Factors, class Runs>
HWY_INLINE void sum_planes(const Tensor& input, const ImageGeometry& images, const PatchTaps<Lane>& taps,
                           const Factors& across, Runs runs, const ImageGeometry& patches,
                           TensorBuilder& out) {
  constexpr auto& kTag = kTagOf<Lane>;
  const Index count = taps.pixels.size();
  alignas(64) std::array<Lane, PatchTaps<Lane>::kMostPixels> spare;
  const bool is_direct =
      out.dtype() == dtype_of<Lane>() && patches.x_stride() == 1 && count % kLanesOf<Lane> == 0;
  for (Index channel = 0; channel < images.channels; ++channel) {
    const Index first = images.flat({taps.image, 0, 0, channel});
    const Lane* plane = input.data<Lane>() + first;
    const Index size = input.size() - first;
    const Run written{patches.flat({taps.patch, 0, taps.pixels.start, channel}), count, patches.x_stride()};
    Lane* sums = is_direct ? out.data<Lane>() + written.first : spare.data();
    auto spoilt = hn::Zero(kTag);
    for (Index k = 0; k < count; k += kLanesOf<Lane>) {
      auto sum = hn::Zero(kTag);
#pragma GCC unroll 4
      for (Index i = 0; i < Count; ++i) {
        const auto values = runs(plane, size, i, k);
        auto along = Whole::load(&across[0][k]) * values[0];
        for (Index j = 1; j < Count; ++j) along = hn::MulAdd(Whole::load(&across[j][k]), values[j], along);
        sum = hn::MulAdd(Whole::load(&taps.down.weights[i][k]), along, sum);
      }
      hwy::Prefetch(sums + k + PatchTaps<Lane>::kMostPixels);
      Whole::store(sum, &sums[k]);
      spoilt += hn::IfThenElseZero(hn::FirstN(kTag, count - k), sum);
    }
    // A tap of weight 0 may have met a NaN, and folding two taps into one column turns inf - inf into inf.
    for (Index k = 0; !hn::AllTrue(kTag, hn::IsFinite(spoilt)) && k < count; ++k) {
      if (!std::isfinite(sums[k])) sums[k] = taps.plain_sum(k, [&](Index source) { return plane[source]; });
    }
    if (!is_direct) write_values(out, written, sums);
  }
}

template <Index Count, class Lane>
void sum_folded_taps(const Tensor& input, const ImageGeometry& images, const PatchTaps<Lane>& taps,
                     const ImageGeometry& patches, TensorBuilder& out) {
  const TapRuns<Count, Lane> runs(taps.down.sources, 1, taps.across.sources, taps.pixels.size());
  alignas(64) typename TapRuns<Count, Lane>::Factors across;
  runs.fold(taps.across.weights, across);
  const auto gathered = [&](const Lane* plane, Index size, Index row, Index pixel) HWY_ATTR
      __attribute__((always_inline)) {
    return gather_runs<Count>(kTagOf<Lane>, plane, runs.starts(row, pixel), size);
  };
  sum_planes<Count>(input, images, taps, across, gathered, patches, out);
}

// Two by two neighbours are runs as they stand.
template <class Lane>
void sum_neighbours(const Tensor& input, const ImageGeometry& images, const PatchTaps<Lane>& taps,
                    const PatchTaps<Lane>& next, const ImageGeometry& patches, TensorBuilder& out) {
  const auto corners_of = [](const PatchTaps<Lane>& own, Places& places) HWY_ATTR {
    places.assign(own.pixels.size(),
                  [&](Index k) HWY_ATTR { return own.down.sources[0][k] + own.across.sources[0][k]; });
  };
  Places corners;
  Places later;
  corners_of(taps, corners);
  const Index width = images.width;
  const Index fetched =
      next.image == taps.image && images.height * width > kLargestCachedPlane ? next.pixels.size() : 0;
  if (fetched > 0) corners_of(next, later);
  const auto gathered = [&](const Lane* plane, Index size, Index row, Index pixel) HWY_ATTR
      __attribute__((always_inline)) {
    for (Index k = row; pixel < fetched && k < kLanesOf<Lane>; k += 4 - 2 * row)
      hwy::Prefetch(plane + row * width + later.at[pixel + k]);
    return gather_runs<2>(kTagOf<Lane>, plane + row * width, &corners.at[pixel], size - row * width);
  };
  sum_planes<2>(input, images, taps, taps.across.weights, gathered, patches, out);
}

template <class Lane>
void plane_sums_kernel(const Tensor& input, const ImageGeometry& images, const PatchTaps<Lane>& taps,
                       const PatchTaps<Lane>& next, const ImageGeometry& patches, TensorBuilder& out) {
  if (taps.are_two_by_two()) return sum_neighbours(input, images, taps, next, patches, out);
  constexpr std::array kByTaps = {sum_folded_taps<1, Lane>, sum_folded_taps<2, Lane>,
                                  sum_folded_taps<4, Lane>};
  kByTaps[taps.across.taps / 2](input, images, taps, patches, out);
}
FOVEA_INSTANCES(plane_sums_kernel)

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

FOVEA_EXPORT_INSTANCES(plane_sums_kernel)

template <class Lane>
void sum_plane_taps(const Tensor& input, const ImageGeometry& images, const PatchTaps<Lane>& taps,
                    const PatchTaps<Lane>& next, const ImageGeometry& patches, TensorBuilder& out) {
  plane_sums_kernel<Lane>()(input, images, taps, next, patches, out);
}
template void sum_plane_taps(const Tensor&, const ImageGeometry&, const PatchTaps<float>&,
                             const PatchTaps<float>&, const ImageGeometry&, TensorBuilder&);
template void sum_plane_taps(const Tensor&, const ImageGeometry&, const PatchTaps<double>&,
                             const PatchTaps<double>&, const ImageGeometry&, TensorBuilder&);

}  // namespace fovea::simd
#endif
