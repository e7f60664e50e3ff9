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

// `out` holds exp(x - max), except for log_softmax.
template <SoftmaxKind Kind, class Real, class Access>
HWY_INLINE void finish(SoftmaxArrays<Real> arrays, Index i, Access at, VectorOf<Real> max,
                       VectorOf<Real> scale, VectorOf<Real> pulled) {
  VectorOf<Real> result = Kind == SoftmaxKind::log_softmax ? at.load(arrays.logits + i) - max - scale
                                                           : at.load(arrays.out + i) * scale;
  if constexpr (Kind == SoftmaxKind::softmax_grad) result *= at.load(arrays.grad + i) - pulled;
  if constexpr (Kind == SoftmaxKind::log_softmax_grad)
    result = hn::NegMulAdd(result, pulled, at.load(arrays.grad + i));
  at.store(result, arrays.out + i);
}

// NaN and +inf make some `x - max` NaN, which the sum then spreads over the row.
template <SoftmaxKind Kind, class Real>
HWY_INLINE RowTotals<double> start_piece_of(SoftmaxArrays<Real> arrays, Index length) {
  using Sum = WideOf<Real>;
  constexpr Real kLowest = std::numeric_limits<Real>::lowest();
  const Real* x = arrays.logits;
  Real* out = arrays.out;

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
          __builtin_prefetch(x + length + i);
          __builtin_prefetch(out + length + i);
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
  for_vectors<Real>(length,
                    [&](Index i, auto at) HWY_ATTR { finish<Kind>(arrays, i, at, max, scale, pulled); });
}

// The same passes for many rows side by side. Their running totals are in arrays rather than registers, so
// that memory is gone through in order.
template <SoftmaxKind Kind, class Real>
void strip_of(SoftmaxArrays<Real> arrays, Index width, Index length, Index stride) {
  struct Totals {
    VectorOf<Real> max, part, scale, pulled;
    WideOf<Real> sum;
  };
  std::array<Totals, kWidestStrip / kLanesOf<Real>> totals;
  const Real* x = arrays.logits;
  const Real* grad = arrays.grad;
  Real* out = arrays.out;
  const auto each_total = [&](auto&& step) HWY_ATTR {
    std::for_each_n(totals.begin(), ceil_div(width, kLanesOf<Real>), step);
  };
  const auto each_in = [&](Range lines, auto&& step) HWY_ATTR {
    for (Index line = lines.start; line < lines.stop; ++line) {
      for_vectors<Real>(width, [&](Index column, auto at) HWY_ATTR {
        step(totals[static_cast<std::size_t>(column) / kLanesOf<Real>], line * stride + column, at);
      });
    }
  };
  each_total([](Totals& t) HWY_ATTR {
    t = {hn::Neg(hn::Inf(kTagOf<Real>)), splat<Real>(0), splat<Real>(0), splat<Real>(0),
         WideOf<Real>::zero()};
  });
  each_in({0, length}, [&](Totals& t, Index i, auto at) HWY_ATTR {
    __builtin_prefetch(x + i + 2 * stride);
    t.max = hn::Max(t.max, at.load(x + i));
  });
  for (Index first = 0; first < length; first += kTermsAtOnce) {
    each_in({first, std::min(length, first + kTermsAtOnce)}, [&](Totals& t, Index i, auto at) HWY_ATTR {
      __builtin_prefetch(x + i + 2 * stride);
      __builtin_prefetch(out + i + 2 * stride);
      const VectorOf<Real> e = exp_of(at.load(x + i) - t.max);
      t.part += e;
      if constexpr (Kind != SoftmaxKind::log_softmax) at.store(e, out + i);
    });
    each_total([](Totals& t) HWY_ATTR {
      t.sum.add(WideOf<Real>::of(t.part));
      t.part = splat<Real>(0);
    });
  }
  each_total([](Totals& t) HWY_ATTR {
    t.scale = scale_of<Kind>(t.sum.narrowed());
    t.sum = WideOf<Real>::zero();
  });
  if constexpr (is_gradient(Kind)) {
    each_in({0, length}, [&](Totals& t, Index i, auto at) HWY_ATTR {
      t.sum.add_product(WideOf<Real>::of(at.load(grad + i)),
                        WideOf<Real>::of(pull_weight<Kind>(at.load(out + i) * t.scale)));
    });
    each_total([](Totals& t) HWY_ATTR { t.pulled = t.sum.narrowed(); });
  }
  each_in({0, length}, [&](const Totals& t, Index i, auto at) HWY_ATTR {
    __builtin_prefetch(out + i + 2 * stride);
    finish<Kind>(arrays, i, at, t.max, t.scale, t.pulled);
  });
}

// A strip in the first cache, with its totals in registers. Two vectors of rows go together, since each alone
// would mostly wait for its own results.
template <SoftmaxKind Kind, class Real>
void short_strip_of(SoftmaxArrays<Real> arrays, Index width, Index length) {
  using Sum = WideOf<Real>;
  for (Index left = 0; left < width; left += 2 * kLanesOf<Real>) {
    const auto each = [&](Range lines, auto&& step) HWY_ATTR {
      for (Index i = left + lines.start * width; i < lines.stop * width; i += width) {
        step(0, i);
        step(1, i + kLanesOf<Real>);
      }
    };
    std::array max = {Whole::load(arrays.logits + left), Whole::load(arrays.logits + left + kLanesOf<Real>)};
    each({1, length},
         [&](int v, Index i) HWY_ATTR { max[v] = hn::Max(max[v], Whole::load(arrays.logits + i)); });
    std::array sum = {splat<Real>(0), splat<Real>(0)};
    for (Index first = 0; first < length; first += kTermsAtOnce) {
      std::array part = {splat<Real>(0), splat<Real>(0)};
      each({first, std::min(length, first + kTermsAtOnce)}, [&](int v, Index i) HWY_ATTR {
        const auto e = exp_of(Whole::load(arrays.logits + i) - max[v]);
        part[v] += e;
        Whole::store(e, arrays.out + i);
      });
      sum = {sum[0] + part[0], sum[1] + part[1]};
    }
    const std::array scale = {scale_of<Kind>(sum[0]), scale_of<Kind>(sum[1])};
    std::array products = {Sum::zero(), Sum::zero()};
    each({0, is_gradient(Kind) ? length : 0}, [&](int v, Index i) HWY_ATTR {
      products[v].add_product(Sum::of(Whole::load(arrays.grad + i)),
                              Sum::of(pull_weight<Kind>(Whole::load(arrays.out + i) * scale[v])));
    });
    const std::array pulled = {products[0].narrowed(), products[1].narrowed()};
    each({0, length},
         [&](int v, Index i) HWY_ATTR { finish<Kind>(arrays, i, Whole{}, max[v], scale[v], pulled[v]); });
  }
}

#if HWY_TARGET != HWY_SCALAR
// Transposes blocks of four by four, two at a time where a vector holds two: along the rows of a tall matrix,
// and along the columns of a wide one.
template <bool Tall>
HWY_INLINE void transpose_blocks(const float* from, Index rows, Index columns, float* to) {
  constexpr hn::CappedTag<float, 8> kBoth;
  constexpr hn::Repartition<double, decltype(kBoth)> kPairs;
  constexpr hn::FixedTag<float, 4> kFour;
  constexpr Index kLong = hn::MaxLanes(kBoth);
  constexpr Index kHeight = Tall ? kLong : 4;
  constexpr Index kWidth = Tall ? 4 : kLong;
  const auto line = [&](const auto* place) HWY_ATTR {
    if constexpr (Tall && kLong == 8) {
      return hn::Combine(kBoth, hn::LoadU(kFour, place + 4 * columns), hn::LoadU(kFour, place));
    } else {
      return hn::LoadU(kBoth, place);
    }
  };
  const auto put = [&](auto pairs, float* place) HWY_ATTR {
    const auto values = hn::BitCast(kBoth, pairs);
    if constexpr (!Tall && kLong == 8) {
      hn::StoreU(hn::LowerHalf(kFour, values), kFour, place);
      hn::StoreU(hn::UpperHalf(kFour, values), kFour, place + 4 * rows);
    } else {
      hn::StoreU(values, kBoth, place);
    }
  };
  const auto put_two = [&](auto upper, auto lower, float* place) HWY_ATTR {
    put(hn::InterleaveLower(kPairs, hn::BitCast(kPairs, upper), hn::BitCast(kPairs, lower)), place);
    put(hn::InterleaveUpper(kPairs, hn::BitCast(kPairs, upper), hn::BitCast(kPairs, lower)), place + rows);
  };
  // The last block of each side overlaps the one before it rather than run over the end.
  const auto block = [&](Index row, Index column) HWY_ATTR {
    row = std::min(row, rows - kHeight);
    column = std::min(column, columns - kWidth);
    const float* corner = from + row * columns + column;
    float* target = to + column * rows + row;
    const std::array lines = {line(corner), line(corner + columns), line(corner + 2 * columns),
                              line(corner + 3 * columns)};
    put_two(hn::InterleaveLower(kBoth, lines[0], lines[1]), hn::InterleaveLower(kBoth, lines[2], lines[3]),
            target);
    put_two(hn::InterleaveUpper(kBoth, lines[0], lines[1]), hn::InterleaveUpper(kBoth, lines[2], lines[3]),
            target + 2 * rows);
  };
  for (Index across = 0; across < (Tall ? columns : rows); across += 4) {
    for (Index along = 0; along < (Tall ? rows : columns); along += kLong)
      Tall ? block(along, across) : block(across, along);
  }
}
#endif

// to[column][row] = from[row][column].
template <class Real>
void transpose(const Real* from, Index rows, Index columns, Real* to) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (std::is_same_v<Real, float>) {
    // Blocks of four waste less than squares on a side that is short.
    if (Range{5, 16}.contains(columns) && rows >= 16) return transpose_blocks<true>(from, rows, columns, to);
    if (Range{5, 16}.contains(rows) && columns >= 16) return transpose_blocks<false>(from, rows, columns, to);
  }
#endif
  transpose_matrix(from, columns, rows, columns, to, rows);
}

// A short row would spend its time on sums across lanes and on its ragged end, so each takes one lane: some
// slabs of [length, inner], turned on their side, are a strip of `length` lines.
template <SoftmaxKind Kind, class Real>
void short_rows_of(SoftmaxArrays<Real> arrays, RowGeometry rows) {
  constexpr Index kTogether = 2 * kLanesOf<Real>;
  const Index slab = rows.length * rows.inner;
  const Index slabs =
      std::min(ceil_div(rows.outer, kTogether), std::max<Index>(1, 512 / slab / kTogether)) * kTogether;
  const Index size = slabs * slab;
  Scratch<Real> room(4 * size);
  const SoftmaxArrays<Real> turned{room.data(), room.data() + size, room.data() + 2 * size};
  Real* padded = room.data() + 3 * size;
  for (Index first = 0; first < rows.outer; first += slabs) {
    const Index count = std::min(slabs, rows.outer - first) * slab;
    const SoftmaxArrays<Real> tile = arrays.from(first * slab);
    for (Index i = 0; i < count; i += Index{64} / Index{sizeof(Real)}) {
      __builtin_prefetch(tile.logits + count + i);
      __builtin_prefetch(tile.out + i);
    }
    const auto turn_in = [&](const Real* from, Real* to) {
      if (count < size) std::fill(std::copy_n(from, count, padded), padded + size, 0);
      transpose(count < size ? padded : from, slabs, slab, to);
    };
    turn_in(tile.logits, room.data());
    if constexpr (is_gradient(Kind)) turn_in(tile.grad, room.data() + size);
    short_strip_of<Kind>(turned, slabs * rows.inner, rows.length);
    transpose(turned.out, slab, slabs, count < size ? padded : tile.out);
    if (count < size) std::copy_n(padded, count, tile.out);
  }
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
void short_rows_kernel(SoftmaxKind kind, SoftmaxArrays<Real> arrays, RowGeometry rows) {
  with_kind(kind, [&](auto known) HWY_ATTR { short_rows_of<decltype(known)::value>(arrays, rows); });
}
FOVEA_INSTANCES(short_rows_kernel)

template <class Real>
void columns_kernel(SoftmaxKind kind, SoftmaxArrays<Real> arrays, Index width, Index length, Index stride) {
  with_kind(kind,
            [&](auto known) HWY_ATTR { strip_of<decltype(known)::value>(arrays, width, length, stride); });
}
FOVEA_INSTANCES(columns_kernel)

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

FOVEA_EXPORT_INSTANCES(start_piece_kernel)
FOVEA_EXPORT_INSTANCES(finish_piece_kernel)
FOVEA_EXPORT_INSTANCES(short_rows_kernel)
FOVEA_EXPORT_INSTANCES(columns_kernel)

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
void Softmax<Real>::short_rows(SoftmaxArrays<Real> arrays, RowGeometry rows) const {
  short_rows_kernel<Real>()(kind, arrays, rows);
}

template <class Real>
void Softmax<Real>::columns(SoftmaxArrays<Real> arrays, Index width, Index length, Index stride) const {
  columns_kernel<Real>()(kind, arrays, width, length, stride);
}

template struct Softmax<float>;
template struct Softmax<double>;

}  // namespace fovea::simd
#endif
