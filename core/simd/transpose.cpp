#include "core/simd/transpose.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/transpose.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

template <class Lane>
void transpose_plainly(const Lane* from, Index from_stride, Index rows, Index columns, Lane* to,
                       Index to_stride) {
  for (Index column = 0; column < columns; ++column) {
    for (Index row = 0; row < rows; ++row) to[column * to_stride + row] = from[row * from_stride + column];
  }
}

// Calls `step(row, column)` for each tile. The last of each side overlaps the one before it rather than run
// over the end. Many far-apart rows written at once would drive each other out of the cache.
template <class Step>
HWY_INLINE void for_tiles(Index rows, Index height, Index columns, Index width, bool goes_down, Step step) {
  const Index outer = goes_down ? columns : rows;
  const Index outer_step = goes_down ? width : height;
  const Index inner = goes_down ? rows : columns;
  const Index inner_step = goes_down ? height : width;
  for (Index i = 0; i < outer; i += outer_step) {
    for (Index j = 0; j < inner; j += inner_step)
      step(std::min(goes_down ? j : i, rows - height), std::min(goes_down ? i : j, columns - width));
  }
}

template <Index Most, class Lane>
HWY_FLATTEN void transpose_squares(const Lane* from, Index from_stride, Index rows, Index columns, Lane* to,
                                   Index to_stride) {
  const hn::CappedTag<Lane, Most> tag;
  constexpr Index kCount = hn::MaxLanes(hn::CappedTag<Lane, Most>());
  for_tiles(rows, kCount, columns, kCount, to_stride > from_stride, [=](Index row, Index column) HWY_ATTR {
    std::array<hn::Vec<decltype(tag)>, kCount> square;
    const Lane* source = from + row * from_stride + column;
    Lane* target = to + column * to_stride + row;
#pragma GCC unroll 16
    for (Index k = 0; k < kCount; ++k, source += from_stride) {
      square[k] = hn::LoadU(tag, source);
      // The hardware does not keep up with so many rows at once.
      if (sizeof(square[k]) >= 32) hwy::Prefetch(source + 4 * kCount);
    }
    transpose_square(tag, square);
#pragma GCC unroll 16
    for (Index k = 0; k < kCount; ++k, target += to_stride) {
      hn::StoreU(square[k], tag, target);
      if (sizeof(square[k]) >= 32) hwy::Prefetch(target + 4 * kCount);
    }
  });
}

#if HWY_TARGET != HWY_SCALAR

template <class Lane>
constexpr Index kBlockLanes = 16 / sizeof(Lane);
template <class Lane>
using Squares = std::array<VectorOf<Lane>, kBlockLanes<Lane>>;

// Each block of sixteen bytes is a square of its own, so no shuffle crosses one.
template <class Lane>
HWY_INLINE void transpose_blocks(Squares<Lane>& squares) {
  constexpr Index kHalf = kBlockLanes<Lane> / 2;
#pragma GCC unroll 4
  for (Index done = 1; done <= kHalf; done *= 2) {
    Squares<Lane> zipped;
#pragma GCC unroll 8
    for (Index k = 0; k < kHalf; ++k) {
      zipped[2 * k] = hn::InterleaveLower(kTagOf<Lane>, squares[k], squares[k + kHalf]);
      zipped[2 * k + 1] = hn::InterleaveUpper(kTagOf<Lane>, squares[k], squares[k + kHalf]);
    }
#pragma GCC unroll 16
    for (Index k = 0; k < 2 * kHalf; ++k) squares[k] = zipped[k];
  }
}

template <class Tag>
HWY_INLINE hn::Vec<Tag> load_spaced_blocks(Tag tag, const hn::TFromD<Tag>* from, Index step) {
  if constexpr (sizeof(hn::Vec<Tag>) == 16) {
    return hn::LoadU(tag, from);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_spaced_blocks(half, from + step * Index{sizeof(hn::Vec<Tag>) / 32}, step),
                       load_spaced_blocks(half, from, step));
  }
}

template <Index Number, class Vector>
HWY_INLINE auto block_of(Vector vector) {
  constexpr Index kHalf = sizeof(Vector) / 32;
  if constexpr (kHalf == 0) {
    return vector;
  } else if constexpr (Number < kHalf) {
    return block_of<Number>(hn::LowerHalf(vector));
  } else {
    return block_of<Number - kHalf>(hn::UpperHalf(hn::Half<hn::DFromV<Vector>>(), vector));
  }
}

// Reads blocks and writes whole vectors. With fewer columns than a block has, it reads on into the next row.
template <class Lane>
HWY_FLATTEN void transpose_tall(const Lane* from, Index from_stride, Index rows, Index columns, Lane* to,
                                Index to_stride) {
  constexpr Index kBlock = kBlockLanes<Lane>;
  const Index kept = std::min(columns, kBlock);
  for_tiles(rows, kLanesOf<Lane>, columns, kept, true, [=](Index row, Index column) HWY_ATTR {
    Squares<Lane> squares;
    const Lane* source = from + row * from_stride + column;
#pragma GCC unroll 16
    for (Index k = 0; k < kBlock; ++k, source += from_stride)
      squares[k] = load_spaced_blocks(kTagOf<Lane>, source, kBlock * from_stride);
    transpose_blocks<Lane>(squares);
    Lane* target = to + column * to_stride + row;
#pragma GCC unroll 16
    for (Index k = 0; k < kBlock; ++k, target += to_stride) {
      if (k < kept) hn::StoreU(squares[k], kTagOf<Lane>, target);
    }
  });
}

// The reverse. With fewer rows than a block has, it writes on into the next column, which then replaces that.
template <class Lane>
HWY_FLATTEN void transpose_wide(const Lane* from, Index from_stride, Index rows, Index columns, Lane* to,
                                Index to_stride) {
  constexpr Index kBlock = kBlockLanes<Lane>;
  const Index kept = std::min(rows, kBlock);
  for_tiles(rows, kept, columns, kLanesOf<Lane>, true, [=](Index row, Index column) HWY_ATTR {
    Squares<Lane> squares;
#pragma GCC unroll 16
    for (Index k = 0; k < kBlock; ++k)
      squares[k] = hn::LoadU(kTagOf<Lane>, from + (row + std::min(k, kept - 1)) * from_stride + column);
    transpose_blocks<Lane>(squares);
    Lane* target = to + column * to_stride + row;
    const auto store_block = [&]<Index Number>(std::integral_constant<Index, Number>) HWY_ATTR {
#pragma GCC unroll 16
      for (Index k = 0; k < kBlock; ++k, target += to_stride)
        hn::StoreU(block_of<Number>(squares[k]), hn::FixedTag<Lane, kBlock>(), target);
    };
    [&]<Index... Numbers>(std::integer_sequence<Index, Numbers...>) HWY_ATTR {
      (store_block(std::integral_constant<Index, Numbers>()), ...);
    }
    (std::make_integer_sequence<Index, kLanesOf<Lane> / kBlock>());
  });
}

#endif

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
  if (Range{2, sizeof(Lane) > 1 ? 4 : 5}.contains(columns) && from_stride == columns)
    return kToPlanes[columns - 2](from, rows, to_stride, to);
  if (Range{2, 5}.contains(rows) && to_stride == rows)
    return kToPixels[rows - 2](from, columns, from_stride, to);
  if (Range{2, 5}.contains(from_stride) && columns < 4 && rows >= 16) {
    constexpr std::array kByStep = {pick_every<2, Lane>, pick_every<3, Lane>, pick_every<4, Lane>};
    for (Index column = 0; column < columns; ++column)
      kByStep[from_stride - 2](from + column, rows, to + column * to_stride);
    return;
  }
  const Index shorter = std::min(rows, columns);
#if HWY_TARGET != HWY_SCALAR
  // A block uses only part of a line, which must then stay in the cache.
  const bool has_near_rows = std::min(from_stride, to_stride) * Index{sizeof(Lane)} < 4096;
  if (shorter >= 3 && has_near_rows && (sizeof(Lane) < 4 || shorter < kLanesOf<Lane>)) {
    // What would reach past the matrix is left for the loop below.
    const Index spared = ceil_div(std::max<Index>(0, kBlockLanes<Lane> - shorter), shorter);
    const bool is_tall = shorter >= kLanesOf<Lane> ? from_stride <= to_stride : rows > columns;
    if (is_tall && from_stride >= columns && rows - spared >= kLanesOf<Lane>) {
      transpose_tall(from, from_stride, rows - spared, columns, to, to_stride);
      return transpose_plainly(from + (rows - spared) * from_stride, from_stride, spared, columns,
                               to + rows - spared, to_stride);
    }
    if (!is_tall && (spared == 0 || to_stride == rows) && columns - spared >= kLanesOf<Lane>) {
      transpose_wide(from, from_stride, rows, columns - spared, to, to_stride);
      return transpose_plainly(from + columns - spared, from_stride, rows, spared,
                               to + (columns - spared) * to_stride, to_stride);
    }
  }
#endif
  if (shorter >= 4) {
    return (shorter >= 16 ? transpose_squares<16, Lane>
                          : (shorter >= 8 ? transpose_squares<8, Lane> : transpose_squares<4, Lane>))(
        from, from_stride, rows, columns, to, to_stride);
  }
  transpose_plainly(from, from_stride, rows, columns, to, to_stride);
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
