#include "core/simd/arrays.h"

#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/arrays.cpp"
#include <hwy/foreach_target.h>

#include <functional>
#include <utility>
#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

template <class Real>
void softsign_kernel(const Real* grad, const Real* x, Index count, Real* out, Stores stores) {
  for_output_vectors<Real>(count, stores, [&](Index i, auto at) HWY_ATTR {
    const auto value = at.load(x + i);
    const auto divisor = splat<Real>(1) + hn::Abs(value);
    // Two divisions, since the square can overflow.
    at.store(grad ? at.load(grad + i) / divisor / divisor : value / divisor, out + i);
  });
}
FOVEA_INSTANCES(softsign_kernel)

// Widening each float would take longer than reading it, so four squares are first summed as floats,
// within 2.4e-7. The array has whole lines in each quarter.
inline double sum_squares_in_fours(const float* x, Index quarter) {
  Wide sum = Wide::zero();
  for (Index i = 0; i < quarter; i += kLanes) {
    Floats four = hn::Zero(kFloats);
#pragma GCC unroll 4
    for (Index stream = 0; stream < 4; ++stream) {
      const Floats value = Whole::load(x + stream * quarter + i);
      four = hn::MulAdd(value, value, four);
    }
    sum.add(Wide::of(four));
  }
  return sum.total();
}

template <class Real>
double half_squares_of(const Real* x, Index count) {
  constexpr bool kIsWidened = std::is_same_v<Real, float>;
  // No term is negative, so a few plain sums in a row lose next to nothing.
  constexpr Index kPlainRun = (kIsWidened ? 256 : 16) * kLineFloats;
  const auto add = [&](Doubles& sum, Index i, auto at) HWY_ATTR {
    const Doubles value = at.widened(x + i);
    // A double is halved first, so that the sum overflows only when its value does.
    sum = hn::MulAdd(kIsWidened ? value : value * splat<double>(0.5), value, sum);
  };
  Compensated total = Compensated::zero();
  const Index quarter = quarter_in_lines(count);
  for (Index first = 0; first < quarter; first += kPlainRun) {
    std::array<Doubles, 4> sums;
    sums.fill(hn::Zero(kDoubles));
    for_lines_in_streams<double>(std::min(kPlainRun, quarter - first), quarter,
                                 [&](int stream, Index i, Whole at)
                                     HWY_ATTR { add(sums[stream], first + i, at); });
    total.add(Compensated::of((sums[0] + sums[1]) + (sums[2] + sums[3])));
  }
  Doubles rest = hn::Zero(kDoubles);
  for_vectors<double>(count - 4 * quarter,
                      [&](Index i, auto at) HWY_ATTR { add(rest, 4 * quarter + i, at); });
  total.add(Compensated::of(rest));
  return total.total() / (kIsWidened ? 2 : 1);
}

template <class Real>
double half_squares_kernel(const Real* x, Index count) {
  if constexpr (std::is_same_v<Real, float>) {
    const Index quarter = quarter_in_lines(count);
    const double most = count >= 1024 ? sum_squares_in_fours(x, quarter) : 0;
    // Otherwise float32 has overflowed, or may have lost squares that count.
    if (std::isfinite(most) && most > 1e-30 * static_cast<double>(count))
      return most / 2 + half_squares_of(x + 4 * quarter, count - 4 * quarter);
  }
  return half_squares_of(x, count);
}
FOVEA_INSTANCES(half_squares_kernel)

template <class Real>
Real largest_kernel(const Real* x, Index count) {
  constexpr Real kLeast = -std::numeric_limits<Real>::infinity();
  std::array<VectorOf<Real>, 4> most;
  most.fill(splat<Real>(kLeast));
  auto nan = hn::FirstN(kTagOf<Real>, 0);
  for_vectors_in_streams<Real>(count, [&](int stream, Index i, auto at) HWY_ATTR {
    const auto value = at.padded(at.load(x + i), kLeast);
    most[stream] = hn::Max(most[stream], value);
    nan = hn::Or(nan, hn::IsNaN(value));
  });
  if (!hn::AllFalse(kTagOf<Real>, nan)) return NAN;
  return hn::GetLane(
      hn::MaxOfLanes(kTagOf<Real>, hn::Max(hn::Max(most[0], most[1]), hn::Max(most[2], most[3]))));
}
FOVEA_INSTANCES(largest_kernel)

// Of four runs, `stride` apart and each `count` long, in whole cache lines.
void extremes_kernel(const float* x, Index count, Index stride, Extremes& found) {
  constexpr Index kPrefetchDistance = 512;
  std::array<Floats, 4> lo;
  std::array<Floats, 4> hi;
  lo.fill(splat(found.lo));
  hi.fill(splat(found.hi));
  FloatMask nan = hn::FirstN(kFloats, 0);
  for_lines_in_streams(count, stride, [&](int stream, Index i, Whole at) HWY_ATTR {
    const Floats value = at.load(x + i);
    // The processor's own prefetcher stops while the caller does other work.
    __builtin_prefetch(x + i + kPrefetchDistance);
    lo[stream] = hn::Min(lo[stream], value);
    hi[stream] = hn::Max(hi[stream], value);
    nan = hn::Or(nan, hn::IsNaN(value));
  });
  found = {hn::GetLane(hn::MinOfLanes(kFloats, hn::Min(hn::Min(lo[0], lo[1]), hn::Min(lo[2], lo[3])))),
           hn::GetLane(hn::MaxOfLanes(kFloats, hn::Max(hn::Max(hi[0], hi[1]), hn::Max(hi[2], hi[3])))),
           found.has_nan || !hn::AllFalse(kFloats, nan)};
}

// The sums of one vector of columns.
template <class Real>
struct LaneSums {
  static constexpr Index kParts = kLanesOf<Real> / kLanesOf<double>;
  VectorOf<Real> lo, hi;
  std::array<Doubles, kParts> shift, sum, squares;

  static LaneSums starting(const ColumnSums* columns) {
    std::array<double, kLanesOf<Real>> shifts;
    std::transform(columns, columns + shifts.size(), shifts.begin(), std::mem_fn(&ColumnSums::shift));
    LaneSums sums{hn::Inf(kTagOf<Real>), hn::Neg(hn::Inf(kTagOf<Real>))};
    for (Index part = 0; part < kParts; ++part) {
      sums.shift[part] = Whole::load(&shifts[part * kLanesOf<double>]);
      sums.sum[part] = sums.squares[part] = hn::Zero(kDoubles);
    }
    return sums;
  }

  HWY_INLINE void add(const Real* x) {
    lo = hn::Min(lo, Whole::load(x));
    hi = hn::Max(hi, Whole::load(x));
#pragma GCC unroll 2
    for (Index part = 0; part < kParts; ++part) {
      const Doubles shifted = Whole::widened(x + part * kLanesOf<double>) - shift[part];
      sum[part] += shifted;
      squares[part] = hn::MulAdd(shifted, shifted, squares[part]);
    }
  }

  void add_to(ColumnSums* columns) const {
    std::array<std::array<Real, kLanesOf<Real>>, 2> ends;
    std::array<std::array<double, kLanesOf<Real>>, 2> totals;
    Whole::store(lo, ends[0].data());
    Whole::store(hi, ends[1].data());
    for (Index part = 0; part < kParts; ++part) {
      Whole::store(sum[part], &totals[0][part * kLanesOf<double>]);
      Whole::store(squares[part], &totals[1][part * kLanesOf<double>]);
    }
    for (Index lane = 0; lane < kLanesOf<Real>; ++lane) {
      ColumnSums& c = columns[lane];
      c = {c.shift, std::min<double>(c.lo, ends[0][lane]), std::max<double>(c.hi, ends[1][lane]),
           c.sum + totals[0][lane], c.sum_of_squares + totals[1][lane]};
    }
  }
};

// So many vectors of columns stay in registers.
template <Index Count, class Real>
HWY_NOINLINE void add_band(const Real* x, Index rows, Index width, LaneSums<Real>* given) {
  constexpr Index kPrefetchDistance = 4096 / sizeof(Real);
  std::array<LaneSums<Real>, Count> sums;
#pragma GCC unroll 3
  for (Index v = 0; v < Count; ++v) sums[v] = given[v];
  for (const Real* stop = x + rows * width; x < stop; x += width) {
#pragma GCC unroll 3
    for (Index v = 0; v < Count; ++v) {
      __builtin_prefetch(x + v * kLanesOf<Real> + kPrefetchDistance);
      sums[v].add(x + v * kLanesOf<Real>);
    }
  }
#pragma GCC unroll 3
  for (Index v = 0; v < Count; ++v) given[v] = sums[v];
}

template <class Real>
void add_columns_kernel(const Real* x, Index rows, Index width, ColumnSums* columns) {
  // Wide matrices go in strips, and each strip in short bands, so that memory is read nearly in order.
  constexpr Index kStep = kLanesOf<Real>;
  constexpr Index kStripVectors = 24;
  constexpr Index kTogether = sizeof(Floats) == 64 ? 3 : 1;

  const Index band = width <= kTogether * kStep ? rows : 16;
  std::array<LaneSums<Real>, kStripVectors> strip;
  for (Index left = 0; left < width; left += kStripVectors * kStep) {
    const Index vectors = std::min(kStripVectors, (width - left) / kStep);
    for (Index v = 0; v < vectors; ++v) strip[v] = LaneSums<Real>::starting(columns + left + v * kStep);
    for (Index top = 0; top < rows; top += band) {
      const Index count = std::min(band, rows - top);
      const Real* first = x + top * width + left;
      Index v = 0;
      for (; v + kTogether <= vectors; v += kTogether)
        add_band<kTogether>(first + v * kStep, count, width, &strip[v]);
      for (; v < vectors; ++v) add_band<1>(first + v * kStep, count, width, &strip[v]);
    }
    for (Index v = 0; v < vectors; ++v) strip[v].add_to(columns + left + v * kStep);
  }
}
FOVEA_INSTANCES(add_columns_kernel)

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

FOVEA_EXPORT_INSTANCES(softsign_kernel)
FOVEA_EXPORT_INSTANCES(half_squares_kernel)
FOVEA_EXPORT_INSTANCES(largest_kernel)
HWY_EXPORT(extremes_kernel);
FOVEA_EXPORT_INSTANCES(add_columns_kernel)

template <class Real>
void softsign(const Real* grad, const Real* x, Index count, Real* out, Stores stores) {
  softsign_kernel<Real>()(grad, x, count, out, stores);
}
template void softsign(const float*, const float*, Index, float*, Stores);
template void softsign(const double*, const double*, Index, double*, Stores);

template <class Real>
double sum_of_half_squares(const Real* x, Index count) {
  return half_squares_kernel<Real>()(x, count);
}
template double sum_of_half_squares(const float*, Index);
template double sum_of_half_squares(const double*, Index);

template <class Real>
Real largest(const Real* x, Index count) {
  return largest_kernel<Real>()(x, count);
}
template float largest(const float*, Index);
template double largest(const double*, Index);

void ExtremesScan::advance(Index count) {
  const Index quarter = quarter_in_lines(count_);
  const Index step = std::min(quarter_in_lines(count), quarter - read_of_each_quarter_);
  if (step > 0) HWY_DYNAMIC_DISPATCH(extremes_kernel)(x_ + read_of_each_quarter_, step, quarter, found_);
  read_of_each_quarter_ += step;
}

Extremes ExtremesScan::finish() {
  advance(count_);
  for (Index i = 4 * read_of_each_quarter_; i < count_; ++i)
    found_ = {std::min(found_.lo, x_[i]), std::max(found_.hi, x_[i]), found_.has_nan || std::isnan(x_[i])};
  // Adding zero drops the sign of a zero, which would depend on the order of reading.
  return {found_.lo + 0.0F, found_.hi + 0.0F, found_.has_nan};
}

template <class Real>
void add_columns(const Real* x, Index rows, Index width, ColumnSums* columns) {
  add_columns_kernel<Real>()(x, rows, width, columns);
}
template void add_columns(const float*, Index, Index, ColumnSums*);
template void add_columns(const double*, Index, Index, ColumnSums*);

}  // namespace fovea::simd
#endif
