#include "core/ops/boxes/blocks_simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/boxes/blocks_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

// One column of the patch. `Count` is the number of its taps, or 0 for any.
template <int Count, class Lane>
HWY_INLINE void sum_box_column(const Lane* image, const AxisTaps& down, std::span<const Tap> across,
                               Index row_size, Index width, Lane* HWY_RESTRICT sums) {
  constexpr Index kDepth = kBlockDepth<Lane>;
  const auto weight_of = [](const Tap& tap) HWY_ATTR { return splat<Lane>(static_cast<Lane>(tap.weight)); };
  std::array<VectorOf<Lane>, Count> weights;
  std::array<const Lane*, Count> columns;
  for (int j = 0; j < Count; ++j) {
    weights[j] = weight_of(across[j]);
    columns[j] = image + across[j].source * kDepth;
  }
  for (Index y = 0, height = down.outputs(); y < height; ++y, sums += width * kDepth) {
    for (Index c = 0; c < kDepth; c += kLanesOf<Lane>) {
      auto sum = splat<Lane>(0);
      for (const Tap& row : down.of(y)) {
        const Index first = row.source * row_size + c;
        auto along = splat<Lane>(0);
        if constexpr (Count == 0) {
          for (const Tap& tap : across)
            along = hn::MulAdd(weight_of(tap), Whole::load(image + first + tap.source * kDepth), along);
        }
        for (int j = 0; j < Count; ++j)
          along = hn::MulAdd(weights[j], Whole::load(columns[j] + first), along);
        sum = hn::MulAdd(weight_of(row), along, sum);
      }
      Whole::store(sum, sums + c);
    }
  }
}

template <class Lane>
void box_block_kernel(const Lane* image, const std::array<AxisTaps, 2>& taps, Lane* sums) {
  const auto& [down, across] = taps;
  const Index row_size = across.inputs * kBlockDepth<Lane>;
  const Index width = across.outputs();
  for (Index x = 0; x < width; ++x, sums += kBlockDepth<Lane>) {
    const std::span<const Tap> own = across.of(x);
    switch (own.size()) {
      case 2: sum_box_column<2>(image, down, own, row_size, width, sums); break;
      case 3: sum_box_column<3>(image, down, own, row_size, width, sums); break;
      case 4: sum_box_column<4>(image, down, own, row_size, width, sums); break;
      default: sum_box_column<0>(image, down, own, row_size, width, sums);
    }
  }
}
FOVEA_INSTANCES(box_block_kernel)

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

FOVEA_EXPORT_INSTANCES(box_block_kernel)

template <class Lane>
void sum_box_block(const Lane* image, const std::array<AxisTaps, 2>& taps, Lane* sums) {
  box_block_kernel<Lane>()(image, taps, sums);
}
template void sum_box_block(const float*, const std::array<AxisTaps, 2>&, float*);
template void sum_box_block(const double*, const std::array<AxisTaps, 2>&, double*);

}  // namespace fovea::simd
#endif
