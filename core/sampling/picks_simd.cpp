#include "core/sampling/picks_simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/sampling/picks_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

template <class Lane>
void picks_kernel(const PatchTaps<Lane>& taps, Picks& to) {
  const Index count = taps.pixels.size();
  for_vectors<std::int32_t>(count, [&](Index k, auto at) HWY_ATTR {
    Whole::store(at.load(&taps.down.sources[0][k]) + at.load(&taps.across.sources[0][k]), &to.sources[k]);
  });
  Index found = 0;
  for_vectors<Lane>(count, [&](Index k, auto at) HWY_ATTR {
    const auto weights =
        at.padded(at.load(&taps.down.weights[0][k]) * at.load(&taps.across.weights[0][k]), 1);
    std::array<std::uint8_t, 8> bits{};
    hn::StoreMaskBits(kTagOf<Lane>, weights == splat<Lane>(0), bits.data());
    for (unsigned left = bits[0] | bits[1] << 8; left != 0; left &= left - 1)
      to.outside[found++] = static_cast<std::int32_t>(k) + std::countr_zero(left);
  });
  to.outside_count = found;
}
FOVEA_INSTANCES(picks_kernel)

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

FOVEA_EXPORT_INSTANCES(picks_kernel)

template <class Lane>
void find_picks(const PatchTaps<Lane>& taps, Picks& to) {
  picks_kernel<Lane>()(taps, to);
}
template void find_picks(const PatchTaps<float>&, Picks&);
template void find_picks(const PatchTaps<double>&, Picks&);

}  // namespace fovea::simd
#endif
