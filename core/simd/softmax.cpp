#include "core/simd/softmax.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/softmax.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

// One row spread over the lanes.
struct AlongLanes {
  Index length;

  template <class Step>
  HWY_INLINE void each(Step&& step) const {
    for_vectors(length, step);
  }
  static HWY_INLINE Floats largest(Floats values) { return hn::MaxOfLanes(kFloats, values); }
  static HWY_INLINE Floats total(const Wide& sum) { return splat(static_cast<float>(sum.total())); }
};

// One row a lane.
template <class Access>
struct AcrossLanes {
  Index length;
  Index stride;
  Access access;

  template <class Step>
  HWY_INLINE void each(Step&& step) const {
    for (Index i = 0; i < length; ++i) step(i * stride, access);
  }
  static HWY_INLINE Floats largest(Floats values) { return values; }
  static HWY_INLINE Floats total(const Wide& sum) { return sum.narrowed(); }
};

// NaN, +inf and a row of -inf all make some `x - max` NaN, which the sum then spreads over the row.
template <class Row>
HWY_INLINE void softmax_of(SoftmaxKind kind, const Row& row, SoftmaxArrays arrays, Index first) {
  constexpr float kLowest = -std::numeric_limits<float>::infinity();
  const float* x = arrays.logits + first;
  float* out = arrays.out + first;

  Floats max = splat(kLowest);
  row.each([&](Index i, auto at) HWY_ATTR { max = hn::Max(max, at.padded(at.load(x + i), kLowest)); });
  max = Row::largest(max);

  Wide exponentials = Wide::zero();
  row.each([&](Index i, auto at) HWY_ATTR {
    const Floats e = at.padded(exp_of(at.load(x + i) - max), 0);
    exponentials.add(Wide::of(e));
    if (kind != SoftmaxKind::log_softmax) at.store(e, out + i);
  });
  const Floats sum = Row::total(exponentials);

  if (kind == SoftmaxKind::log_softmax) {
    const Floats log_sum = log_of(sum);
    row.each([&](Index i, auto at) HWY_ATTR { at.store(at.load(x + i) - max - log_sum, out + i); });
    return;
  }
  const Floats scale = splat(1) / sum;
  if (kind == SoftmaxKind::softmax) {
    row.each([&](Index i, auto at) HWY_ATTR { at.store(at.load(out + i) * scale, out + i); });
    return;
  }
  const float* grad = arrays.grad + first;
  const bool weighted = kind == SoftmaxKind::softmax_grad;
  Wide products = Wide::zero();
  row.each([&](Index i, auto at) HWY_ATTR {
    products.add_product(Wide::of(at.load(grad + i)),
                         Wide::of(weighted ? at.load(out + i) * scale : splat(1)));
  });
  const Floats pulled = Row::total(products);
  row.each([&](Index i, auto at) HWY_ATTR {
    const Floats p = at.load(out + i) * scale;
    const Floats g = at.load(grad + i);
    at.store(weighted ? p * (g - pulled) : hn::NegMulAdd(p, pulled, g), out + i);
  });
}

void rows_kernel(SoftmaxKind kind, SoftmaxArrays arrays, Index rows, Index length) {
  for (Index row = 0; row < rows; ++row) softmax_of(kind, AlongLanes{length}, arrays, row * length);
}

void columns_kernel(SoftmaxKind kind, SoftmaxArrays arrays, Index width, Index length, Index stride) {
  for_vectors(width, [&](Index column, auto access) HWY_ATTR {
    softmax_of(kind, AcrossLanes<decltype(access)>{length, stride, access}, arrays, column);
  });
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(rows_kernel);
HWY_EXPORT(columns_kernel);

void softmax_rows(SoftmaxKind kind, SoftmaxArrays arrays, Index rows, Index length) {
  HWY_DYNAMIC_DISPATCH(rows_kernel)(kind, arrays, rows, length);
}

void softmax_columns(SoftmaxKind kind, SoftmaxArrays arrays, Index width, Index length, Index stride) {
  HWY_DYNAMIC_DISPATCH(columns_kernel)(kind, arrays, width, length, stride);
}

}  // namespace fovea::simd
#endif
