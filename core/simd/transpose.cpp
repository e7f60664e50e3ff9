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
void transpose_lanes(const Lane* from, Index from_stride, Index rows, Index columns, Lane* to,
                     Index to_stride) {
  const hn::ScalableTag<Lane> tag;
  constexpr Index kCount = hn::MaxLanes(hn::ScalableTag<Lane>());
  const Index whole_rows = rows / kCount * kCount;
  const Index whole_columns = columns / kCount * kCount;
  for (Index row = 0; row < whole_rows; row += kCount) {
    for (Index column = 0; column < whole_columns; column += kCount) {
      std::array<hn::Vec<decltype(tag)>, kCount> square;
#pragma GCC unroll 16
      for (Index k = 0; k < kCount; ++k) {
        square[k] = hn::LoadU(tag, from + (row + k) * from_stride + column);
        // The hardware does not keep up with so many rows at once.
        hwy::Prefetch(from + (row + k) * from_stride + column + 4 * kCount);
        hwy::Prefetch(to + (column + k) * to_stride + row + 4 * kCount);
      }
      transpose_square(tag, square);
#pragma GCC unroll 16
      for (Index k = 0; k < kCount; ++k) hn::StoreU(square[k], tag, to + (column + k) * to_stride + row);
    }
  }
  for (Index row = 0; row < rows; ++row) {
    for (Index column = row < whole_rows ? whole_columns : 0; column < columns; ++column)
      to[column * to_stride + row] = from[row * from_stride + column];
  }
}

void transpose_floats(const float* from, Index from_stride, Index rows, Index columns, float* to,
                      Index to_stride) {
  transpose_lanes(from, from_stride, rows, columns, to, to_stride);
}
void transpose_doubles(const double* from, Index from_stride, Index rows, Index columns, double* to,
                       Index to_stride) {
  transpose_lanes(from, from_stride, rows, columns, to, to_stride);
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(transpose_floats);
HWY_EXPORT(transpose_doubles);

void transpose_matrix(const float* from, Index from_stride, Index rows, Index columns, float* to,
                      Index to_stride) {
  HWY_DYNAMIC_DISPATCH(transpose_floats)(from, from_stride, rows, columns, to, to_stride);
}
void transpose_matrix(const double* from, Index from_stride, Index rows, Index columns, double* to,
                      Index to_stride) {
  HWY_DYNAMIC_DISPATCH(transpose_doubles)(from, from_stride, rows, columns, to, to_stride);
}

}  // namespace fovea::simd
#endif
