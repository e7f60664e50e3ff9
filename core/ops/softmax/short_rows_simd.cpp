#include "core/ops/softmax/softmax_simd.h"

#include "core/base/scratch.h"
#include "core/simd/transpose.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/softmax/softmax_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

// So many vectors are summed plainly before they join a sum of more digits.
constexpr Index kTermsAtOnce = 16;

template <SoftmaxKind Kind, class Vector>
HWY_INLINE Vector pull_weight(Vector p) {
  return Kind == SoftmaxKind::softmax_grad ? p : splat<hn::TFromV<Vector>>(1);
}

template <SoftmaxKind Kind, class Vector>
HWY_INLINE Vector scale_of(Vector sum) {
  return Kind == SoftmaxKind::log_softmax ? log_of(sum) : splat<hn::TFromV<Vector>>(1) / sum;
}

// `held` is exp(x - max), and for log_softmax x itself.
template <SoftmaxKind Kind, class Vector>
HWY_INLINE Vector result_of(Vector held, Vector grad, Vector max, Vector scale, Vector pulled) {
  if constexpr (Kind == SoftmaxKind::log_softmax) return held - max - scale;
  if constexpr (Kind == SoftmaxKind::softmax_grad) return held * scale * (grad - pulled);
  return Kind == SoftmaxKind::softmax ? held * scale : hn::NegMulAdd(held * scale, pulled, grad);
}

template <SoftmaxKind Kind, class Real, class Access>
HWY_INLINE void finish(const SoftmaxArrays<Real>& arrays, Index i, Access at, VectorOf<Real> max,
                       VectorOf<Real> scale, VectorOf<Real> pulled) {
  const auto held = at.load((Kind == SoftmaxKind::log_softmax ? arrays.logits : arrays.exponentials) + i);
  at.store(result_of<Kind>(held, is_gradient(Kind) ? at.load(arrays.grad + i) : held, max, scale, pulled),
           arrays.out + i);
}

// NaN and +inf make some `x - max` NaN, which the sum then spreads over the row.
template <SoftmaxKind Kind, class Real>
HWY_INLINE RowTotals<double> start_piece_of(SoftmaxArrays<Real> arrays, Index length) {
  using Sum = WideOf<Real>;
  constexpr Real kLowest = std::numeric_limits<Real>::lowest();
  const Real* x = arrays.logits;
  Real* out = arrays.exponentials;
  const Upcoming upcoming = arrays.upcoming.from(length);

  std::array<VectorOf<Real>, 4> largest;
  largest.fill(splat<Real>(kLowest));
  for_vectors_in_streams<Real>(length, [&](int stream, Index i, auto at) HWY_ATTR {
    largest[stream] = hn::Max(largest[stream], at.padded(at.load(x + i), kLowest));
  });
  const auto max =
      hn::MaxOfLanes(kTagOf<Real>, hn::Max(hn::Max(largest[0], largest[1]), hn::Max(largest[2], largest[3])));

  Sum exponentials = Sum::zero();
  // A gradient's terms can cancel, so all of their sum has more digits.
  Sum products = Sum::zero();
  for (Index first = 0; first < length; first += kTermsAtOnce * kLanesOf<Real>) {
    auto part = splat<Real>(0);
    for_vectors<Real>(
        std::min(kTermsAtOnce * kLanesOf<Real>, length - first), [&](Index offset, auto at) HWY_ATTR {
          const Index i = first + offset;
          // This pass leaves memory idle unless the next row is fetched meanwhile.
          upcoming.fetch(i, is_gradient(Kind));
          const auto e = at.padded(exp_of(at.load(x + i) - max), 0);
          part += e;
          if constexpr (Kind != SoftmaxKind::log_softmax) at.store(e, out + i);
          if constexpr (is_gradient(Kind))
            products.add_product(Sum::of(at.load(arrays.grad + i)), Sum::of(pull_weight<Kind>(e)));
        });
    exponentials.add(Sum::of(part));
  }
  return {hn::GetLane(max), exponentials.total(), is_gradient(Kind) ? products.total() : 0};
}

// `share` is exp(the piece's max - the row's). A row of -inf has the sum 0, and no result.
template <SoftmaxKind Kind, class Real>
HWY_INLINE void finish_piece_of(SoftmaxArrays<Real> arrays, Index length, const RowTotals<double>& row,
                                double share) {
  const double sum = row.sum > 0 ? row.sum : NAN;
  const auto max = splat<Real>(static_cast<Real>(row.max));
  const auto scale =
      splat<Real>(static_cast<Real>(Kind == SoftmaxKind::log_softmax ? std::log(sum) : share / sum));
  const auto pulled =
      splat<Real>(static_cast<Real>(row.pulled / (Kind == SoftmaxKind::softmax_grad ? sum : 1)));
  for_output_vectors<Real>(length, arrays.stores, [&](Index i, auto at) HWY_ATTR {
    finish<Kind>(arrays, i, at, max, scale, pulled);
  });
}

// The same passes for many rows side by side. Their running totals are in arrays rather than registers, so
// that memory is gone through in order. A strip that is not too long is held packed, since lines that lie a
// power of two apart would drive each other out of the cache.
template <SoftmaxKind Kind, class Real>
void strip_of(const SoftmaxArrays<Real>& given, Index width, Index length, Index stride) {
  using Sum = WideOf<Real>;
  struct Totals {
    VectorOf<Real> max, part, scale, pulled;
    Sum sum, products;
  };
  const SoftmaxArrays<Real> arrays = given;
  std::array<Totals, kWidestStrip / kLanesOf<Real>> totals;
  const bool is_packed = length <= kLongestPacked && stride > width;
  Scratch<Real> packed(is_packed ? length * kWidestStrip : 0);
  Real* held = is_packed ? packed.data() : arrays.out;
  const Index held_stride = is_packed ? kWidestStrip : stride;
  const auto each_total = [&](auto&& step) HWY_ATTR {
    std::for_each_n(totals.begin(), ceil_div(width, kLanesOf<Real>), step);
  };
  const auto each_in = [&](Range lines, auto&& step) HWY_ATTR {
    for (Index line = lines.start; line < lines.stop; ++line) {
      for_vectors<Real>(width, [&](Index column, auto at) HWY_ATTR {
        step(totals[static_cast<std::size_t>(column) / kLanesOf<Real>], line * stride + column,
             held + line * held_stride + column, at);
      });
    }
  };
  each_total([](Totals& t) HWY_ATTR {
    t = {hn::Neg(hn::Inf(kTagOf<Real>)),
         splat<Real>(0),
         splat<Real>(0),
         splat<Real>(0),
         Sum::zero(),
         Sum::zero()};
  });
  each_in({0, length}, [&](Totals& t, Index i, Real* own, auto at) HWY_ATTR {
    __builtin_prefetch(arrays.logits + i + 2 * stride);
    const auto x = at.load(arrays.logits + i);
    t.max = hn::Max(t.max, x);
    if (is_packed) at.store(x, own);
  });
  for (Index first = 0; first < length; first += kTermsAtOnce) {
    each_in({first, std::min(length, first + kTermsAtOnce)},
            [&](Totals& t, Index i, Real* own, auto at) HWY_ATTR {
              arrays.upcoming.fetch(i + (is_packed ? width : 2 * stride), is_gradient(Kind));
              const auto e = exp_of(at.load(is_packed ? own : arrays.logits + i) - t.max);
              t.part += e;
              if constexpr (Kind != SoftmaxKind::log_softmax) at.store(e, own);
              if constexpr (is_gradient(Kind))
                t.products.add_product(Sum::of(at.load(arrays.grad + i)), Sum::of(pull_weight<Kind>(e)));
            });
    each_total([](Totals& t) HWY_ATTR {
      t.sum.add(Sum::of(t.part));
      t.part = splat<Real>(0);
    });
  }
  each_total([](Totals& t) HWY_ATTR {
    t.scale = scale_of<Kind>(t.sum.narrowed());
    t.pulled = t.products.narrowed_times(pull_weight<Kind>(t.scale));
  });
  const bool streams = is_packed && arrays.stores == Stores::streamed;
  each_in({0, length}, [&](const Totals& t, Index i, const Real* own, auto at) HWY_ATTR {
    const auto kept = at.load(Kind == SoftmaxKind::log_softmax && !is_packed ? arrays.logits + i : own);
    const auto result =
        result_of<Kind>(kept, is_gradient(Kind) ? at.load(arrays.grad + i) : kept, t.max, t.scale, t.pulled);
    streams ? Streamed::store(result, arrays.out + i) : at.store(result, arrays.out + i);
  });
  if (streams) hwy::FlushStream();
}

// A packed strip in the cache, with its totals in registers. Two vectors of rows go together, since each
// alone would mostly wait for its own results.
template <SoftmaxKind Kind, class Real>
HWY_NOINLINE void packed_strip_of(const SoftmaxArrays<Real>& given, Index width, Index length) {
  using Sum = WideOf<Real>;
  constexpr Index kPair = 2 * kLanesOf<Real>;
  const SoftmaxArrays<Real> arrays = given;
  Index fetched = 0;
  for (Index left = 0; left < width; left += kPair) {
    const auto each = [&](Range lines, auto&& step) HWY_ATTR {
      for (Index line = lines.start; line < lines.stop; ++line) {
        step(0, line * width + left);
        step(1, line * width + left + kLanesOf<Real>);
      }
    };
    std::array max = {Whole::load(arrays.logits + left), Whole::load(arrays.logits + left + kLanesOf<Real>)};
    each({1, length},
         [&](int v, Index i) HWY_ATTR { max[v] = hn::Max(max[v], Whole::load(arrays.logits + i)); });
    std::array sum = {Sum::zero(), Sum::zero()};
    std::array products = sum;
    std::array part = {splat<Real>(0), splat<Real>(0)};
    for (Index first = 0; first < length; first += kTermsAtOnce) {
      part = {splat<Real>(0), splat<Real>(0)};
      each({first, std::min(length, first + kTermsAtOnce)}, [&](int v, Index i) HWY_ATTR {
        arrays.upcoming.fetch(fetched += kLanesOf<Real>, is_gradient(Kind));
        const auto e = exp_of(Whole::load(arrays.logits + i) - max[v]);
        part[v] += e;
        if constexpr (Kind != SoftmaxKind::log_softmax) Whole::store(e, arrays.out + i);
        if constexpr (is_gradient(Kind))
          products[v].add_product(Sum::of(Whole::load(arrays.grad + i)), Sum::of(pull_weight<Kind>(e)));
      });
      for (int v = 0; v < 2 && length > kTermsAtOnce; ++v) sum[v].add(Sum::of(part[v]));
    }
    if (length > kTermsAtOnce) part = {sum[0].narrowed(), sum[1].narrowed()};
    const std::array scale = {scale_of<Kind>(part[0]), scale_of<Kind>(part[1])};
    const std::array pulled = {products[0].narrowed_times(pull_weight<Kind>(scale[0])),
                               products[1].narrowed_times(pull_weight<Kind>(scale[1]))};
    each({0, length},
         [&](int v, Index i) HWY_ATTR { finish<Kind>(arrays, i, Whole{}, max[v], scale[v], pulled[v]); });
  }
}

// Lane k of the result combines the values of row k, for as many rows as there are lanes. It reads up to a
// vector past the last.
template <Index Rows, class Real, class Combine>
HWY_INLINE VectorOf<Real> combine_rows(const Real* first, Index length, VectorOf<Real> neutral,
                                       Combine combine) {
  if constexpr (Rows == 1) {
    const Index last = (length - 1) & ~(kLanesOf<Real> - 1);
    auto all = hn::IfThenElse(hn::FirstN(kTagOf<Real>, length - last), Whole::load(first + last), neutral);
    for (Index i = 0; i < last; i += kLanesOf<Real>) all = combine(all, Whole::load(first + i));
    return all;
  } else {
    const auto lower = combine_rows<Rows / 2>(first, length, neutral, combine);
    const auto upper = combine_rows<Rows / 2>(first + Rows / 2 * length, length, neutral, combine);
    // Found by their arguments, since the scalar target has none.
    return combine(ConcatEven(kTagOf<Real>, upper, lower), ConcatOdd(kTagOf<Real>, upper, lower));
  }
}

// A forward op on short rows as they lie, so that no lane of an exponential is idle. A group has as many rows
// as there are lanes, and each of its vectors picks their totals by a table. Gives how many rows it has done.
template <SoftmaxKind Kind, class Real>
HWY_NOINLINE Index packed_rows_of(const SoftmaxArrays<Real>& given, Index rows, Index length) {
  constexpr Index kRows = kLanesOf<Real>;
  constexpr Index kGroups = 4;
  const SoftmaxArrays<Real> arrays = given;
  const Index group = kRows * length;
  HWY_ALIGN std::array<hwy::MakeSigned<Real>, kLongestPacked * kRows> owners;
  for (Index row = 0; row < kRows; ++row) std::fill_n(&owners[row * length], length, row);
  HWY_ALIGN std::array<Real, (kGroups * kLongestPacked + 1) * kRows> held;
  std::fill_n(&held[kGroups * group], kRows, 0);
  const auto spread = [&](VectorOf<Real> totals, Index i) HWY_ATTR {
    return hn::TableLookupLanes(totals, hn::SetTableIndices(kTagOf<Real>, &owners[i]));
  };
  Index done = 0;
  for (; (rows - done - kGroups * kRows) * length >= kRows; done += kGroups * kRows) {
    const SoftmaxArrays<Real> tile = arrays.from(done * length);
    std::array<VectorOf<Real>, kGroups> max;
    for (Index g = 0; g < kGroups; ++g) {
      max[g] = combine_rows<kRows>(tile.logits + g * group, length, hn::Neg(hn::Inf(kTagOf<Real>)),
                                   [](auto a, auto b) HWY_ATTR { return hn::Max(a, b); });
    }
    for (Index g = 0; g < kGroups; ++g) {
      for (Index i = 0; i < group; i += kRows) {
        tile.upcoming.fetch((2 * kGroups + g) * group + i, false);
        Whole::store(exp_of(Whole::load(tile.logits + g * group + i) - spread(max[g], i)),
                     &held[g * group + i]);
      }
    }
    std::array<VectorOf<Real>, kGroups> scale;
    for (Index g = 0; g < kGroups; ++g)
      scale[g] = scale_of<Kind>(combine_rows<kRows>(&held[g * group], length, splat<Real>(0),
                                                    [](auto a, auto b) HWY_ATTR { return a + b; }));
    for (Index g = 0; g < kGroups; ++g) {
      for (Index i = 0; i < group; i += kRows) {
        const auto own =
            Whole::load((Kind == SoftmaxKind::log_softmax ? tile.logits : held.data()) + g * group + i);
        const auto result = result_of<Kind>(own, own, spread(max[g], i), spread(scale[g], i), own);
        tile.stores == Stores::streamed ? Streamed::store(result, tile.out + g * group + i)
                                        : Whole::store(result, tile.out + g * group + i);
      }
    }
  }
  if (arrays.stores == Stores::streamed) hwy::FlushStream();
  return done;
}

// A short row would spend its time on sums across lanes and on its ragged end, so each takes one lane: some
// slabs of [length, inner], turned on their side, are a strip of `length` lines.
template <SoftmaxKind Kind, class Real>
void turned_rows_of(const SoftmaxArrays<Real>& arrays, RowGeometry rows) {
  constexpr Index kTogether = 2 * kLanesOf<Real>;
  const Index slab = rows.length * rows.inner;
  const Index slabs =
      std::min(ceil_div(rows.outer, kTogether), std::max<Index>(1, 512 / slab / kTogether)) * kTogether;
  const Index size = slabs * slab;
  Scratch<Real> room(3 * size);
  SoftmaxArrays<Real> turned{room.data(), room.data() + size, room.data()};
  Real* padded = room.data() + 2 * size;
  for (Index first = 0; first < rows.outer; first += slabs) {
    const Index count = std::min(slabs, rows.outer - first) * slab;
    const SoftmaxArrays<Real> tile = arrays.from(first * slab);
    turned.upcoming = tile.upcoming.from(size);
    const auto turn_in = [&](const Real* from, Real* to) {
      if (count < size) std::fill(std::copy_n(from, count, padded), padded + size, 0);
      transpose_matrix(count < size ? padded : from, slab, slabs, slab, to, slabs);
    };
    turn_in(tile.logits, room.data());
    if constexpr (is_gradient(Kind)) turn_in(tile.grad, room.data() + size);
    packed_strip_of<Kind>(turned, slabs * rows.inner, rows.length);
    transpose_matrix(turned.out, slabs, slab, slabs, count < size ? padded : tile.out, slab);
    if (count < size) std::copy_n(padded, count, tile.out);
  }
}

// Equal rows must give equal results wherever they lie, so the last ones go the same way, in a padded copy.
template <SoftmaxKind Kind, class Real>
void short_rows_of(const SoftmaxArrays<Real>& arrays, RowGeometry rows) {
  if constexpr (!is_gradient(Kind)) {
    if (rows.inner == 1 && rows.length > 4) {
      const Index first = packed_rows_of<Kind>(arrays, rows.outer, rows.length) * rows.length;
      const Index left = rows.outer * rows.length - first;
      const Index padded_rows = (ceil_div(left / rows.length, 4 * kLanesOf<Real>) * 4 + 1) * kLanesOf<Real>;
      Scratch<Real> padded(padded_rows * rows.length);
      std::fill(std::copy_n(arrays.logits + first, left, padded.begin()), padded.end(), 0);
      packed_rows_of<Kind, Real>({padded.data(), nullptr, padded.data()}, padded_rows, rows.length);
      std::copy_n(padded.begin(), left, arrays.out + first);
      return;
    }
  }
  turned_rows_of<Kind>(arrays, rows);
}

template <class Work>
HWY_INLINE auto with_kind(SoftmaxKind kind, Work work) {
  using enum SoftmaxKind;
  if (kind == softmax) return work(std::integral_constant<SoftmaxKind, softmax>());
  if (kind == log_softmax) return work(std::integral_constant<SoftmaxKind, log_softmax>());
  if (kind == softmax_grad) return work(std::integral_constant<SoftmaxKind, softmax_grad>());
  return work(std::integral_constant<SoftmaxKind, log_softmax_grad>());
}

template <class Real>
RowTotals<double> start_piece_kernel(SoftmaxKind kind, const SoftmaxArrays<Real>& arrays, Index length) {
  return with_kind(
      kind, [&](auto known) HWY_ATTR { return start_piece_of<decltype(known)::value>(arrays, length); });
}
FOVEA_INSTANCES(start_piece_kernel)

template <class Real>
void finish_piece_kernel(SoftmaxKind kind, const SoftmaxArrays<Real>& arrays, Index length,
                         const RowTotals<double>& row, double share) {
  with_kind(kind, [&](auto known)
                      HWY_ATTR { finish_piece_of<decltype(known)::value>(arrays, length, row, share); });
}
FOVEA_INSTANCES(finish_piece_kernel)

template <class Real>
void short_rows_kernel(SoftmaxKind kind, const SoftmaxArrays<Real>& arrays, RowGeometry rows) {
  with_kind(kind, [&](auto known) HWY_ATTR { short_rows_of<decltype(known)::value>(arrays, rows); });
}
FOVEA_INSTANCES(short_rows_kernel)

template <class Real>
void columns_kernel(SoftmaxKind kind, const SoftmaxArrays<Real>& arrays, Index width, Index length,
                    Index stride) {
  with_kind(kind,
            [&](auto known) HWY_ATTR { strip_of<decltype(known)::value>(arrays, width, length, stride); });
}
FOVEA_INSTANCES(columns_kernel)

template <class Real>
void packed_columns_kernel(SoftmaxKind kind, const SoftmaxArrays<Real>& arrays, Index width, Index length) {
  with_kind(kind,
            [&](auto known) HWY_ATTR { packed_strip_of<decltype(known)::value>(arrays, width, length); });
}
FOVEA_INSTANCES(packed_columns_kernel)

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

FOVEA_EXPORT_INSTANCES(start_piece_kernel)
FOVEA_EXPORT_INSTANCES(finish_piece_kernel)
FOVEA_EXPORT_INSTANCES(short_rows_kernel)
FOVEA_EXPORT_INSTANCES(columns_kernel)
FOVEA_EXPORT_INSTANCES(packed_columns_kernel)

template <class Real>
RowTotals<double> Softmax<Real>::start_piece(const SoftmaxArrays<Real>& arrays, Index length) const {
  return start_piece_kernel<Real>()(kind, arrays, length);
}

template <class Real>
void Softmax<Real>::finish_piece(const SoftmaxArrays<Real>& arrays, Index length,
                                 const RowTotals<double>& row, double share) const {
  finish_piece_kernel<Real>()(kind, arrays, length, row, share);
}

template <class Real>
void Softmax<Real>::short_rows(const SoftmaxArrays<Real>& arrays, RowGeometry rows) const {
  short_rows_kernel<Real>()(kind, arrays, rows);
}

template <class Real>
void Softmax<Real>::columns(const SoftmaxArrays<Real>& arrays, Index width, Index length,
                            Index stride) const {
  columns_kernel<Real>()(kind, arrays, width, length, stride);
}

template <class Real>
void Softmax<Real>::packed_columns(const SoftmaxArrays<Real>& arrays, Index width, Index length) const {
  packed_columns_kernel<Real>()(kind, arrays, width, length);
}

template struct Softmax<float>;
template struct Softmax<double>;

}  // namespace fovea::simd
#endif
