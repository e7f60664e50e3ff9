#include "core/ops/softmax/columns_simd.h"

#include "core/base/scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/softmax/columns_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/ops/softmax/softmax-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

// Many rows side by side. Their running totals are in arrays rather than registers, so that memory is gone
// through in order. A strip that is not too long is held packed, since lines that lie a power of two apart
// would drive each other out of the cache.
template <SoftmaxKind Kind, class Stored>
HWY_NOINLINE HWY_FLATTEN void strip_of(const SoftmaxArrays<Stored> given, Index width, Index length,
                                       Index stride) {
  using Real = RealOf<Stored>;
  using Sum = WideOf<Real>;
  struct Totals {
    Finish<Real> finish;
    VectorOf<Real> part;
    Sum sum, products;
  };
  std::array<Totals, kWidestStrip / kLanesOf<Real>> totals;
  const bool is_packed = length <= kLongestHeld && stride > width;
  // Otherwise the exponentials are worked out twice.
  const bool holds = is_packed || (Kind != SoftmaxKind::log_softmax && std::is_same_v<Stored, Real>);
  const SoftmaxArrays<Stored> arrays{given.logits, given.grad, given.out, given.met_large_pull,
                                     given.streams && (is_packed || !holds)};
  Scratch<Real> packed(is_packed ? length * kWidestStrip : 0);
  Real* held = is_packed ? packed.data() : reinterpret_cast<Real*>(arrays.out);
  const Index held_stride = is_packed ? kWidestStrip : stride;
  const auto each_total = [&](auto&& step) HWY_ATTR {
    std::for_each_n(totals.begin(), ceil_div(width, kLanesOf<Real>), step);
  };
  const auto each_in = [&](Range lines, auto&& step) HWY_ATTR {
    for (Index line = lines.start; line < lines.stop; ++line) {
      for_vectors<Real>(width, [&](Index column, auto at) HWY_ATTR {
        step(totals[static_cast<std::size_t>(column) / kLanesOf<Real>], line * stride + column,
             line * held_stride + column, at);
      });
    }
  };
  const Index lines_ahead = (is_packed ? 2 : 4) * stride;
  each_total([](Totals& t) HWY_ATTR {
    t.finish.max = hn::Neg(hn::Inf(kTagOf<Real>));
    t.part = splat<Real>(0);
    t.sum = t.products = Sum::zero();
  });
  each_in({0, length}, [&](Totals& t, Index i, Index own, auto at) HWY_ATTR {
    __builtin_prefetch(arrays.logits + i + lines_ahead);
    const auto x = load_stored(at, arrays.logits + i);
    t.finish.max = hn::Max(t.finish.max, x);
    if (is_packed) at.store(x, held + own);
  });
  const Index ahead = is_packed ? width : lines_ahead;
  for (Index first = 0; first < length; first += kTermsAtOnce) {
    each_in({first, std::min(length, first + kTermsAtOnce)}, [&](Totals& t, Index i, Index own,
                                                                 auto at) HWY_ATTR {
      arrays.template fetch<Kind>(i + ahead);
      const auto e =
          exp_of((is_packed ? at.load(held + own) : load_stored(at, arrays.logits + i)) - t.finish.max);
      t.part += e;
      if (holds && Kind != SoftmaxKind::log_softmax) at.store(e, held + own);
      if constexpr (is_gradient(Kind)) {
        t.products.add_product(Sum::of(load_stored(at, arrays.grad + i)), Sum::of(pull_weight<Kind>(e)));
      }
    });
    if (length <= kTermsAtOnce) break;
    each_total([](Totals& t) HWY_ATTR {
      t.sum.add(Sum::of(t.part));
      t.part = splat<Real>(0);
    });
  }
  each_total([&](Totals& t) HWY_ATTR {
    t.finish.scale = scale_of<Kind>(length > kTermsAtOnce ? t.sum.narrowed() : t.part);
    t.finish.pulled = t.products.narrowed_times(pull_weight<Kind>(t.finish.scale));
    t.finish.template note_large_pull<Kind>(arrays);
  });
  each_in({0, length}, [&](const Totals& t, Index i, Index own, auto at) HWY_ATTR {
    if (!is_packed) __builtin_prefetch((holds ? arrays.out : arrays.logits) + i + lines_ahead);
    const auto kept = holds ? at.load(held + own) : load_stored(at, arrays.logits + i);
    t.finish.template write<Kind>(
        holds || Kind == SoftmaxKind::log_softmax ? kept : exp_of(kept - t.finish.max), arrays, i, at);
  });
}

void columns_kernel(SoftmaxKind kind, const SoftmaxMemory& memory, Index width, Index length, Index stride) {
  with_softmax_arrays(kind, memory, [&](auto known, auto arrays) HWY_ATTR {
    strip_of<decltype(known)::value>(arrays, width, length, stride);
  });
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(columns_kernel);

void softmax_columns(SoftmaxKind kind, const SoftmaxMemory& memory, Index width, Index length, Index stride) {
  HWY_DYNAMIC_DISPATCH(columns_kernel)(kind, memory, width, length, stride);
}

}  // namespace fovea::simd
#endif
