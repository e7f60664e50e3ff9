#include "core/simd/transpose.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/transpose.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

// The last square of each side overlaps the one before it rather than run over the end.
template <Index Most, class Lane>
void transpose_squares(const Lane* from, Index from_stride, Index rows, Index columns, Lane* to,
                       Index to_stride) {
  const hn::CappedTag<Lane, Most> tag;
  constexpr Index kCount = hn::MaxLanes(hn::CappedTag<Lane, Most>());
  for (Index top = 0; top < rows; top += kCount) {
    const Index row = std::min(top, rows - kCount);
    for (Index left = 0; left < columns; left += kCount) {
      const Index column = std::min(left, columns - kCount);
      std::array<hn::Vec<decltype(tag)>, kCount> square;
#pragma GCC unroll 16
      for (Index k = 0; k < kCount; ++k) {
        square[k] = hn::LoadU(tag, from + (row + k) * from_stride + column);
        // The hardware does not keep up with so many rows at once.
        if (sizeof(square[k]) < 32) continue;
        hwy::Prefetch(from + (row + k) * from_stride + column + 4 * kCount);
        hwy::Prefetch(to + (column + k) * to_stride + row + 4 * kCount);
      }
      transpose_square(tag, square);
#pragma GCC unroll 16
      for (Index k = 0; k < kCount; ++k) hn::StoreU(square[k], tag, to + (column + k) * to_stride + row);
    }
  }
}

// Pixels of a few channels to planes, or back. The compiler has shuffles for these.
template <Index Channels, bool ToPlanes, class Lane>
void deal_channels(const Lane* HWY_RESTRICT from, Index pixels, Index plane, Lane* HWY_RESTRICT to) {
  HWY_ALIGN std::array<Lane, Channels * 256> block;
  for (Index first = 0; first < pixels; first += 256) {
    const Index count = std::min<Index>(256, pixels - first);
    for (Index i = 0; i < count; ++i) {
      for (Index c = 0; c < Channels; ++c) {
        if constexpr (ToPlanes) {
          block[c * 256 + i] = from[(first + i) * Channels + c];
        } else {
          to[(first + i) * Channels + c] = from[c * plane + first + i];
        }
      }
    }
    for (Index c = 0; ToPlanes && c < Channels; ++c)
      std::copy_n(&block[c * 256], count, to + c * plane + first);
  }
}

// And for one channel of such pixels.
template <Index Step, class Lane>
void pick_every(const Lane* HWY_RESTRICT from, Index count, Lane* HWY_RESTRICT to) {
  for (Index i = 0; i < count; ++i) to[i] = from[i * Step];
}

template <class Lane>
void transpose_lanes(const void* given, Index from_stride, Index rows, Index columns, void* target,
                     Index to_stride) {
  const auto* from = static_cast<const Lane*>(given);
  auto* to = static_cast<Lane*>(target);
  constexpr std::array kToPlanes = {deal_channels<2, true, Lane>, deal_channels<3, true, Lane>,
                                    deal_channels<4, true, Lane>};
  constexpr std::array kToPixels = {deal_channels<2, false, Lane>, deal_channels<3, false, Lane>,
                                    deal_channels<4, false, Lane>};
  if (Range{2, 5}.contains(columns) && from_stride == columns)
    return kToPlanes[columns - 2](from, rows, to_stride, to);
  if (Range{2, 5}.contains(rows) && to_stride == rows)
    return kToPixels[rows - 2](from, columns, from_stride, to);
  if (Range{2, 5}.contains(from_stride) && rows >= 16) {
    constexpr std::array kByStep = {pick_every<2, Lane>, pick_every<3, Lane>, pick_every<4, Lane>};
    for (Index column = 0; column < columns; ++column)
      kByStep[from_stride - 2](from + column, rows, to + column * to_stride);
    return;
  }
  const Index shorter = std::min(rows, columns);
  if (shorter >= 4) {
    return (shorter >= 16 ? transpose_squares<16, Lane>
                          : (shorter >= 8 ? transpose_squares<8, Lane> : transpose_squares<4, Lane>))(
        from, from_stride, rows, columns, to, to_stride);
  }
  for (Index column = 0; column < columns; ++column) {
    for (Index row = 0; row < rows; ++row) to[column * to_stride + row] = from[row * from_stride + column];
  }
}

void transpose_kernel(Index bytes, const void* from, Index from_stride, Index rows, Index columns, void* to,
                      Index to_stride) {
  constexpr std::array kByWidth = {transpose_lanes<std::uint8_t>, transpose_lanes<std::uint16_t>,
                                   transpose_lanes<float>, transpose_lanes<double>};
  kByWidth[std::countr_zero<std::uint64_t>(bytes)](from, from_stride, rows, columns, to, to_stride);
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(transpose_kernel);

void transpose_elements(Index bytes, const void* from, Index from_stride, Index rows, Index columns, void* to,
                        Index to_stride) {
  HWY_DYNAMIC_DISPATCH(transpose_kernel)(bytes, from, from_stride, rows, columns, to, to_stride);
}

}  // namespace fovea::simd
#endif
