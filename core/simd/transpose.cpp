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

// So many last lines of this length go plainly, since a block would reach past them.
template <class Lane>
Index lines_spared(Index length) {
  return length >= kBlockLanes<Lane> ? 0 : (kBlockLanes<Lane> - 1) / length;
}

// Reads blocks and writes whole vectors. With fewer columns than a block has, it reads on into the next row.
template <class Lane>
HWY_FLATTEN void transpose_tall(const Lane* from, Index from_stride, Index rows, Index columns, Lane* to,
                                Index to_stride) {
  constexpr Index kBlock = kBlockLanes<Lane>;
  const Index kept = std::min(columns, kBlock);
  const Index done = rows - lines_spared<Lane>(columns);
  std::array<Index, kLanesOf<Lane> / kBlock> places;
  for (Index i = 0; i < std::ssize(places); ++i) places[i] = i * kBlock * from_stride;
  for_tiles(done, kLanesOf<Lane>, columns, kept, true, [=](Index row, Index column) HWY_ATTR {
    Squares<Lane> squares;
    const Lane* source = from + row * from_stride + column;
#pragma GCC unroll 16
    for (Index k = 0; k < kBlock; ++k, source += from_stride)
      squares[k] = load_blocks<1>(kTagOf<Lane>, source, places.data());
    transpose_blocks<Lane>(squares);
    Lane* target = to + column * to_stride + row;
#pragma GCC unroll 16
    for (Index k = 0; k < kBlock; ++k, target += to_stride) {
      if (k < kept) hn::StoreU(squares[k], kTagOf<Lane>, target);
    }
  });
  transpose_plainly(from + done * from_stride, from_stride, rows - done, columns, to + done, to_stride);
}

// The reverse. With fewer rows than a block has, it writes on into the next column, which then replaces that.
template <class Lane>
HWY_FLATTEN void transpose_wide(const Lane* from, Index from_stride, Index rows, Index columns, Lane* to,
                                Index to_stride) {
  constexpr Index kBlock = kBlockLanes<Lane>;
  const Index kept = std::min(rows, kBlock);
  const Index done = columns - lines_spared<Lane>(rows);
  for_tiles(rows, kept, done, kLanesOf<Lane>, true, [=](Index row, Index column) HWY_ATTR {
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
  transpose_plainly(from + done, from_stride, rows, columns - done, to + done * to_stride, to_stride);
}

#endif

// Pixels of a few channels to planes, or back, so many at once. The compiler has shuffles for these.
template <Index Channels, bool ToPlanes, Index AtOnce, class Lane>
void deal_channels(const Lane* HWY_RESTRICT from, Index from_stride, Index rows, Index columns,
                   Lane* HWY_RESTRICT to, Index to_stride) {
  const Index pixels = ToPlanes ? rows : columns;
  for (Index done = 0; done < pixels; done += AtOnce) {
    const Index first = std::min(done, pixels - AtOnce);
    const Lane* source = from + first * (ToPlanes ? Channels : 1);
    Lane* target = to + first * (ToPlanes ? 1 : Channels);
#ifndef __clang__
#pragma GCC ivdep
#endif
#pragma GCC unroll 1
    for (Index i = 0; i < AtOnce; ++i) {
      for (Index c = 0; c < Channels; ++c)
        target[ToPlanes ? c * to_stride + i : i * Channels + c] =
            source[ToPlanes ? i * Channels + c : c * from_stride + i];
    }
  }
}

// And for some channels of such pixels.
template <Index Step, class Lane>
void pick_channels(const Lane* HWY_RESTRICT from, Index /*from_stride*/, Index rows, Index columns,
                   Lane* HWY_RESTRICT to, Index to_stride) {
  for (Index c = 0; c < columns; ++c, ++from, to += to_stride) {
    for (Index i = 0; i < rows; ++i) to[i] = from[i * Step];
  }
}

template <class Lane>
using Way = decltype(&transpose_plainly<Lane>);

template <bool ToPlanes, class Lane>
Way<Lane> way_to_deal(Index channels, Index pixels) {
  constexpr Index kLong = 64 / sizeof(Lane);
  constexpr Index kShort = 16 / sizeof(Lane);
  static constexpr std::array kWays = {
      deal_channels<2, ToPlanes, kLong, Lane>, deal_channels<2, ToPlanes, kShort, Lane>,
      deal_channels<3, ToPlanes, kLong, Lane>, deal_channels<3, ToPlanes, kShort, Lane>,
      deal_channels<4, ToPlanes, kLong, Lane>, deal_channels<4, ToPlanes, kShort, Lane>};
  return pixels < kShort ? transpose_plainly<Lane> : kWays[2 * (channels - 2) + (pixels < kLong ? 1 : 0)];
}

template <class Lane>
Way<Lane> way_for(Index from_stride, Index rows, Index columns, Index to_stride) {
  constexpr Range kFew{2, 5};
  if (kFew.contains(columns) && from_stride == columns) return way_to_deal<true, Lane>(columns, rows);
  if (kFew.contains(rows) && to_stride == rows) return way_to_deal<false, Lane>(rows, columns);
  if (kFew.contains(from_stride) && rows >= 16)
    return std::array{pick_channels<2, Lane>, pick_channels<3, Lane>,
                      pick_channels<4, Lane>}[from_stride - 2];
  const Index shorter = std::min(rows, columns);
#if HWY_TARGET != HWY_SCALAR
  // A block uses only part of a line, which must then stay in the cache.
  const bool has_near_rows = std::min(from_stride, to_stride) * Index{sizeof(Lane)} < 4096;
  const bool beats_squares = sizeof(Lane) < 4 || shorter < kLanesOf<Lane>;
  if (shorter >= 3 && has_near_rows && beats_squares &&
      std::max(rows, columns) - lines_spared<Lane>(shorter) >= kLanesOf<Lane>) {
    const bool is_tall = shorter >= kLanesOf<Lane> ? from_stride <= to_stride : rows > columns;
    if (is_tall && from_stride >= columns) return transpose_tall<Lane>;
    if (!is_tall && (rows >= kBlockLanes<Lane> || to_stride == rows)) return transpose_wide<Lane>;
  }
#endif
  if (shorter >= 16) return transpose_squares<16, Lane>;
  if (shorter >= 8) return transpose_squares<8, Lane>;
  return shorter >= 4 ? transpose_squares<4, Lane> : transpose_plainly<Lane>;
}

template <class Lane>
void transpose_lanes(const void* from, Index from_stride, Index rows, Index columns, void* to,
                     Index to_stride, const Repeats& repeats) {
  const Way<Lane> way = way_for<Lane>(from_stride, rows, columns, to_stride);
  for (Index i = 0; i < repeats.count; ++i)
    way(static_cast<const Lane*>(from) + i * repeats.from, from_stride, rows, columns,
        static_cast<Lane*>(to) + i * repeats.to, to_stride);
}

void transpose_kernel(Index bytes, const void* from, Index from_stride, Index rows, Index columns, void* to,
                      Index to_stride, const Repeats& repeats) {
  static constexpr std::array kByWidth = {transpose_lanes<std::uint8_t>, transpose_lanes<std::uint16_t>,
                                          transpose_lanes<float>, transpose_lanes<double>};
  kByWidth[std::countr_zero<std::uint64_t>(bytes)](from, from_stride, rows, columns, to, to_stride, repeats);
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(transpose_kernel);

void transpose_elements(Index bytes, const void* from, Index from_stride, Index rows, Index columns, void* to,
                        Index to_stride, Repeats repeats) {
  HWY_DYNAMIC_DISPATCH(transpose_kernel)(bytes, from, from_stride, rows, columns, to, to_stride, repeats);
}

}  // namespace fovea::simd
#endif
