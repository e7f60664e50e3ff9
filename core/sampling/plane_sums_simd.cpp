#include "core/sampling/plane_sums_simd.h"

#include <cmath>
#include "core/tensor/values.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/sampling/plane_sums_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/sampling/gather-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

// A vector runs along the pixels, and reads the taps of a row together.
template <Index Count, class Lane>
void sum_planes(const Tensor& input, const ImageGeometry& images, const PatchTaps<Lane>& taps,
                const ImageGeometry& patches, TensorBuilder& out) {
  constexpr auto& kTag = kTagOf<Lane>;
  const Index count = taps.pixels.size();
  const TapRuns<Count, Lane> runs(taps.down.sources, 1, taps.across.sources, count);
  alignas(64) typename TapRuns<Count, Lane>::Factors across;
  runs.fold(taps.across.weights, across);
  alignas(64) std::array<Lane, PatchTaps<Lane>::kMostPixels> sums;
  for (Index channel = 0; channel < images.channels; ++channel) {
    const Index first = images.flat({taps.image, 0, 0, channel});
    const Lane* plane = input.data<Lane>() + first;
    const Index size = input.size() - first;
    auto spoilt = hn::Zero(kTag);
    for (Index k = 0; k < count; k += kLanesOf<Lane>) {
      auto sum = hn::Zero(kTag);
#pragma GCC unroll 4
      for (Index i = 0; i < Count; ++i) {
        const auto values = gather_runs<Count>(kTag, plane, runs.starts(i, k), size);
        auto along = Whole::load(&across[0][k]) * values[0];
        for (Index j = 1; j < Count; ++j) along = hn::MulAdd(Whole::load(&across[j][k]), values[j], along);
        sum = hn::MulAdd(Whole::load(&taps.down.weights[i][k]), along, sum);
      }
      Whole::store(sum, &sums[k]);
      spoilt += hn::IfThenElseZero(hn::FirstN(kTag, count - k), sum);
    }
    // A tap of weight 0 may have met a NaN, and folding two taps into one column turns inf - inf into inf.
    for (Index k = 0; !hn::AllTrue(kTag, hn::IsFinite(spoilt)) && k < count; ++k) {
      if (!std::isfinite(sums[k])) sums[k] = taps.plain_sum(k, [&](Index source) { return plane[source]; });
    }
    write_values(out, {patches.flat({taps.patch, 0, taps.pixels.start, channel}), count, patches.x_stride()},
                 sums.data());
  }
}

template <class Lane>
void plane_sums_kernel(const Tensor& input, const ImageGeometry& images, const PatchTaps<Lane>& taps,
                       const ImageGeometry& patches, TensorBuilder& out) {
  constexpr std::array kByTaps = {sum_planes<1, Lane>, sum_planes<2, Lane>, sum_planes<4, Lane>};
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
                    const ImageGeometry& patches, TensorBuilder& out) {
  plane_sums_kernel<Lane>()(input, images, taps, patches, out);
}
template void sum_plane_taps(const Tensor&, const ImageGeometry&, const PatchTaps<float>&,
                             const ImageGeometry&, TensorBuilder&);
template void sum_plane_taps(const Tensor&, const ImageGeometry&, const PatchTaps<double>&,
                             const ImageGeometry&, TensorBuilder&);

}  // namespace fovea::simd
#endif
