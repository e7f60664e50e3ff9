#include "core/ops/softmax/long_rows_simd.h"

#include "core/base/scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/softmax/long_rows_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/ops/softmax/softmax-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

// Keeps the largest values of a row, a lane at a time.
template <class Stored>
struct RowMaximum {
  using Real = RealOf<Stored>;
  static constexpr Real kLowest = std::numeric_limits<Real>::lowest();
  VectorOf<Real> lanes;

  static HWY_INLINE RowMaximum none() { return {splat<Real>(kLowest)}; }
  template <class Access>
  HWY_INLINE void see(const Stored* x, Access at) {
    lanes = hn::Max(lanes, at.padded(load_stored(at, x), kLowest));
  }
  HWY_INLINE VectorOf<Real> value() const { return hn::MaxOfLanes(kTagOf<Real>, lanes); }
};

// A row of -inf has the sum 0, and no result. `share` is exp(the max of what is held - the row's).
template <SoftmaxKind Kind, class Real>
HWY_INLINE Finish<Real> finish_of(const RowTotals<double>& row, double share) {
  const double sum = row.sum > 0 ? row.sum : NAN;
  return {splat<Real>(static_cast<Real>(row.max)),
          splat<Real>(static_cast<Real>(Kind == SoftmaxKind::log_softmax ? std::log(sum) : share / sum)),
          splat<Real>(static_cast<Real>(row.pulled / (Kind == SoftmaxKind::softmax_grad ? sum : 1)))};
}

// Sums each row while it finds the next one's maximum, since the exponentials alone would leave memory idle.
// `hold(row, position, access, exponentials)` gets each vector, and `done(row, totals)` each row. NaN and
// +inf make some `x - max` NaN, which the sum then spreads over the row.
template <SoftmaxKind Kind, class Stored, class Hold, class Done>
HWY_INLINE void sum_rows(const SoftmaxArrays<Stored>& arrays, Index count, Index length, Hold hold,
                         Done done) {
  using Real = RealOf<Stored>;
  using Sum = WideOf<Real>;
  constexpr Index kBlock = kTermsAtOnce * kLanesOf<Real>;
  constexpr Index kAhead = 6144 / sizeof(Stored);
  HWY_ALIGN std::array<Real, kBlock> weights;
  auto upcoming = RowMaximum<Stored>::none();
  for_vectors<Real>(length, [&](Index i, auto at) HWY_ATTR { upcoming.see(arrays.logits + i, at); });
  for (Index row = 0; row < count; ++row) {
    const auto max = upcoming.value();
    upcoming = RowMaximum<Stored>::none();
    const SoftmaxArrays<Stored> own = arrays.from(row * length);
    const Stored* next = own.logits + (row + 1 < count ? length : 0);
    Sum exponentials = Sum::zero();
    // A gradient's terms can cancel, so all of their sum has more digits.
    Sum products = Sum::zero();
    for (Index first = 0; first < length; first += kBlock) {
      auto part = splat<Real>(0);
      for_vectors<Real>(std::min(kBlock, length - first), [&](Index offset, auto at) HWY_ATTR {
        const Index i = first + offset;
        __builtin_prefetch(own.logits + length + i + kAhead);
        upcoming.see(next + i, at);
        const auto e = at.padded(exp_of(load_stored(at, own.logits + i) - max), 0);
        part += e;
        if constexpr (is_gradient(Kind)) __builtin_prefetch(own.grad + i + kAhead);
        if constexpr (Kind == SoftmaxKind::softmax_grad) Whole::store(e, &weights[offset]);
        hold(row, i, at, e);
      });
      exponentials.add(Sum::of(part));
      if constexpr (is_gradient(Kind)) {
        for_vectors<Real>(std::min(kBlock, length - first), [&](Index offset, auto at) HWY_ATTR {
          products.add_product(Sum::of(load_stored(at, own.grad + first + offset)),
                               Sum::of(pull_weight<Kind>(Whole::load(&weights[offset]))));
        });
      }
    }
    done(row,
         RowTotals<double>{hn::GetLane(max), exponentials.total(), is_gradient(Kind) ? products.total() : 0});
  }
}

// Each row is written while the next is summed, for the same reason.
template <SoftmaxKind Kind, class Stored>
HWY_NOINLINE void whole_rows(const SoftmaxArrays<Stored> arrays, Index count, Index length) {
  using Real = RealOf<Stored>;
  constexpr bool kHolds = Kind != SoftmaxKind::log_softmax;
  Scratch<Real> room(kHolds ? length : 0);
  Real* held = room.data();
  Finish<Real> finish{};
  const auto write = [&](Index row, Index i, auto at) HWY_ATTR {
    const SoftmaxArrays<Stored> own = arrays.from(row * length);
    finish.template write<Kind>(kHolds ? at.load(held + i) : load_stored(at, own.logits + i), own, i, at);
  };
  sum_rows<Kind>(
      arrays, count, length,
      [&](Index row, Index i, auto at, VectorOf<Real> e) HWY_ATTR {
        if (!arrays.streams) __builtin_prefetch(arrays.out + row * length + i, 1, 2);
        if (row > 0) write(row - 1, i, at);
        if (kHolds) at.store(e, held + i);
      },
      [&](Index /*row*/, const RowTotals<double>& totals) HWY_ATTR {
        finish = finish_of<Kind, Real>(totals, 1);
        finish.template note_large_pull<Kind>(arrays);
      });
  for_vectors<Real>(length, [&](Index i, auto at) HWY_ATTR { write(count - 1, i, at); });
}

template <SoftmaxKind Kind, class Stored>
inline constexpr bool kOutputHolds =
    Kind != SoftmaxKind::log_softmax&& std::is_same_v<Stored, RealOf<Stored>>;

template <SoftmaxKind Kind, class Stored>
HWY_NOINLINE void start_pieces(const SoftmaxArrays<Stored> arrays, Index count, Index length,
                               RowTotals<double>* totals) {
  sum_rows<Kind>(
      arrays, count, length,
      [&](Index piece, Index i, auto at, auto e) HWY_ATTR {
        if (kOutputHolds<Kind, Stored>) store_rounded(at, e, arrays.out + piece * length + i);
      },
      [&](Index piece, const RowTotals<double>& own) { totals[piece] = own; });
}

template <SoftmaxKind Kind, class Stored>
HWY_NOINLINE void finish_piece(const SoftmaxArrays<Stored> arrays, Index length, const RowTotals<double>& row,
                               const RowTotals<double>* started) {
  using Real = RealOf<Stored>;
  const bool is_held = kOutputHolds<Kind, Stored> && started;
  const Finish<Real> finish = finish_of<Kind, Real>(row, is_held ? std::exp(started->max - row.max) : 1);
  finish.template note_large_pull<Kind>(arrays);
  for_vectors<Real>(length, [&](Index i, auto at) HWY_ATTR {
    const auto given = load_stored(at, (is_held ? arrays.out : arrays.logits) + i);
    finish.template write<Kind>(
        is_held || Kind == SoftmaxKind::log_softmax ? given : exp_of(given - finish.max), arrays, i, at);
  });
}

void rows_kernel(SoftmaxKind kind, const SoftmaxMemory& memory, Index count, Index length) {
  with_softmax_arrays(kind, memory, [&](auto known, auto arrays) HWY_ATTR {
    whole_rows<decltype(known)::value>(arrays, count, length);
  });
}

void start_pieces_kernel(SoftmaxKind kind, const SoftmaxMemory& memory, Index count, Index length,
                         RowTotals<double>* totals) {
  with_softmax_arrays(kind, memory, [&](auto known, auto arrays) HWY_ATTR {
    start_pieces<decltype(known)::value>(arrays, count, length, totals);
  });
}

void finish_piece_kernel(SoftmaxKind kind, const SoftmaxMemory& memory, Index length,
                         const RowTotals<double>& row, const RowTotals<double>* started) {
  with_softmax_arrays(kind, memory, [&](auto known, auto arrays) HWY_ATTR {
    finish_piece<decltype(known)::value>(arrays, length, row, started);
  });
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(rows_kernel);
HWY_EXPORT(start_pieces_kernel);
HWY_EXPORT(finish_piece_kernel);

void softmax_rows(SoftmaxKind kind, const SoftmaxMemory& memory, Index count, Index length) {
  HWY_DYNAMIC_DISPATCH(rows_kernel)(kind, memory, count, length);
}

void start_softmax_pieces(SoftmaxKind kind, const SoftmaxMemory& memory, Index count, Index length,
                          RowTotals<double>* totals) {
  HWY_DYNAMIC_DISPATCH(start_pieces_kernel)(kind, memory, count, length, totals);
}

void finish_softmax_piece(SoftmaxKind kind, const SoftmaxMemory& memory, Index length,
                          const RowTotals<double>& row, const RowTotals<double>* started) {
  HWY_DYNAMIC_DISPATCH(finish_piece_kernel)(kind, memory, length, row, started);
}

}  // namespace fovea::simd
#endif
