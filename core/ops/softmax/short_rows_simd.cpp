#include "core/ops/softmax/short_rows_simd.h"

#include "core/base/scratch.h"
#include "core/simd/transpose.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/softmax/short_rows_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/ops/softmax/softmax-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

// A packed strip in the cache, with its totals in registers. Two vectors of rows go together, since each
// alone would mostly wait for its own results.
template <SoftmaxKind Kind, class Stored>
HWY_NOINLINE void packed_strip_of(const SoftmaxArrays<Stored> arrays, Index width, Index length,
                                  const SoftmaxArrays<Stored> upcoming) {
  using Real = RealOf<Stored>;
  using Sum = WideOf<Real>;
  constexpr Index kPair = 2 * kLanesOf<Real>;
  HWY_ALIGN std::array<Real, kLargestTurned * kPair> held;
  Index fetched = 0;
  for (Index left = 0; left < width; left += kPair) {
    const auto each = [&](Range lines, auto&& step) HWY_ATTR {
      for (Index line = lines.start; line < lines.stop; ++line) {
        step(0, line * width + left, &held[line * kPair]);
        step(1, line * width + left + kLanesOf<Real>, &held[line * kPair + kLanesOf<Real>]);
      }
    };
    const auto logit = [&](Index i) HWY_ATTR { return load_stored(Whole{}, arrays.logits + i); };
    std::array max = {logit(left), logit(left + kLanesOf<Real>)};
    each({1, length}, [&](int v, Index i, Real*) HWY_ATTR { max[v] = hn::Max(max[v], logit(i)); });
    std::array sum = {Sum::zero(), Sum::zero()};
    std::array products = sum;
    std::array part = {splat<Real>(0), splat<Real>(0)};
    for (Index first = 0; first < length; first += kTermsAtOnce) {
      part = {splat<Real>(0), splat<Real>(0)};
      each({first, std::min(length, first + kTermsAtOnce)}, [&](int v, Index i, Real* own) HWY_ATTR {
        upcoming.template fetch<Kind>(fetched += kLanesOf<Real>);
        const auto e = exp_of(logit(i) - max[v]);
        part[v] += e;
        if constexpr (Kind != SoftmaxKind::log_softmax) Whole::store(e, own);
        if constexpr (is_gradient(Kind))
          products[v].add_product(Sum::of(load_stored(Whole{}, arrays.grad + i)),
                                  Sum::of(pull_weight<Kind>(e)));
      });
      for (int v = 0; v < 2 && length > kTermsAtOnce; ++v) sum[v].add(Sum::of(part[v]));
    }
    const auto finish_of = [&](int v) HWY_ATTR {
      const auto scale = scale_of<Kind>(length > kTermsAtOnce ? sum[v].narrowed() : part[v]);
      return Finish<Real>{max[v], scale, products[v].narrowed_times(pull_weight<Kind>(scale))};
    };
    const std::array finish = {finish_of(0), finish_of(1)};
    for (int v = 0; v < 2; ++v) finish[v].template note_large_pull<Kind>(arrays);
    each({0, length}, [&](int v, Index i, const Real* own) HWY_ATTR {
      finish[v].template write<Kind>(Kind == SoftmaxKind::log_softmax ? logit(i) : Whole::load(own), arrays,
                                     i, Whole{});
    });
  }
}

// Lane k of the result combines all lanes of `row(first + k)`.
template <Index Rows, class Row, class Combine>
HWY_INLINE auto combine_rows(Index first, Row row, Combine combine) {
  if constexpr (Rows == 1) {
    return row(first);
  } else {
    const auto lower = combine_rows<Rows / 2>(first, row, combine);
    const auto upper = combine_rows<Rows / 2>(first + Rows / 2, row, combine);
    const hn::DFromV<decltype(lower)> tag;
    // Found by their arguments, since the scalar target has none.
    return combine(ConcatEven(tag, upper, lower), ConcatOdd(tag, upper, lower));
  }
}

// The same for the values of as many rows as there are lanes, where `vector(i)` gives those from position i
// on. It reads up to a vector past the last row.
template <class Real, class Vector, class Combine>
HWY_INLINE VectorOf<Real> combine_values(Index first, Index length, VectorOf<Real> neutral, Vector vector,
                                         Combine combine) {
  const Index last = (length - 1) & ~(kLanesOf<Real> - 1);
  const auto is_own = hn::FirstN(kTagOf<Real>, length - last);
  const auto row = [&](Index number) HWY_ATTR __attribute__((always_inline)) {
    const Index start = first + number * length;
    auto all = hn::IfThenElse(is_own, vector(start + last), neutral);
    for (Index i = 0; i < last; i += kLanesOf<Real>) all = combine(all, vector(start + i));
    return all;
  };
  return combine_rows<kLanesOf<Real>>(0, row, combine);
}

// Short rows as they lie, so that no lane of an exponential is idle. A group has as many rows as there are
// lanes, and each of its vectors picks their totals by a table. Gives how many rows it has done.
template <SoftmaxKind Kind, class Stored>
HWY_NOINLINE HWY_FLATTEN Index packed_rows_of(const SoftmaxArrays<Stored> arrays, Index rows, Index length) {
  using Real = RealOf<Stored>;
  constexpr Index kRows = kLanesOf<Real>;
  constexpr Index kGroups = 4;
  constexpr Index kMostHeld = (kGroups * kLongestPacked + 1) * kRows;
  const Index group = kRows * length;
  HWY_ALIGN std::array<hwy::MakeSigned<Real>, kLongestPacked * kRows> owners;
  for (Index row = 0; row < kRows; ++row) std::fill_n(&owners[row * length], length, row);
  HWY_ALIGN std::array<Real, kMostHeld> held;
  std::fill_n(&held[kGroups * group], kRows, 0);
  HWY_ALIGN std::array<Real, is_gradient(Kind) ? kMostHeld : 0> grads;
  if (is_gradient(Kind)) std::fill_n(grads.begin() + kGroups * group, kRows, 0);
  const auto add = [](auto a, auto b) HWY_ATTR { return a + b; };
  const auto spread = [&](VectorOf<Real> totals, Index i) HWY_ATTR {
    return hn::TableLookupLanes(totals, hn::SetTableIndices(kTagOf<Real>, &owners[i]));
  };
  Index done = 0;
  for (; (rows - done - kGroups * kRows) * length >= kRows; done += kGroups * kRows) {
    const SoftmaxArrays<Stored> tile = arrays.from(done * length);
    const auto logit = [&](Index i) HWY_ATTR { return load_stored(Whole{}, tile.logits + i); };
    std::array<Finish<Real>, kGroups> finish;
    for (Index g = 0; g < kGroups; ++g) {
      finish[g].max = combine_values<Real>(g * group, length, hn::Neg(hn::Inf(kTagOf<Real>)), logit,
                                           [](auto a, auto b) HWY_ATTR { return hn::Max(a, b); });
    }
    for (Index g = 0; g < kGroups; ++g) {
      const auto max = finish[g].max;
      for (Index i = 0, at = g * group; i < group; i += kRows, at += kRows) {
        tile.template fetch<Kind>(2 * kGroups * group + at);
        const auto e = exp_of(logit(at) - spread(max, i));
        Whole::store(e, &held[at]);
        if constexpr (is_gradient(Kind)) Whole::store(load_stored(Whole{}, tile.grad + at), &grads[at]);
      }
    }
    for (Index g = 0; g < kGroups; ++g) {
      finish[g].scale = scale_of<Kind>(combine_values<Real>(
          g * group, length, splat<Real>(0), [&](Index i) HWY_ATTR { return Whole::load(&held[i]); }, add));
      finish[g].pulled = splat<Real>(0);
      if constexpr (is_gradient(Kind)) {
        // A gradient's terms can cancel, so they are summed with more digits.
        const auto term = [&](Index i) HWY_ATTR {
          return Whole::widened(&grads[i]) * pull_weight<Kind>(Whole::widened(&held[i]));
        };
        const auto sums = [&](Index row) HWY_ATTR {
          return combine_values<double>(g * group + row * length, length, hn::Zero(kDoubles), term, add);
        };
        finish[g].pulled = Wide{sums(0), sums(kRows / 2)}.narrowed_times(pull_weight<Kind>(finish[g].scale));
      }
    }
    for (Index g = 0; g < kGroups; ++g) {
      const Finish<Real> totals = finish[g];
      totals.template note_large_pull<Kind>(arrays);
      for (Index i = 0, at = g * group; i < group; i += kRows, at += kRows) {
        Finish<Real>{spread(totals.max, i), spread(totals.scale, i), spread(totals.pulled, i)}
            .template write<Kind>(Kind == SoftmaxKind::log_softmax ? logit(at) : Whole::load(&held[at]), tile,
                                  at, Whole{});
      }
    }
  }
  return done;
}

// Equal rows must give equal results wherever they lie, so the last ones go the same way, in a padded copy.
template <SoftmaxKind Kind, class Stored>
void all_packed_rows_of(const SoftmaxArrays<Stored>& arrays, RowGeometry rows) {
  constexpr Index kRows = kLanesOf<RealOf<Stored>>;
  const Index first = packed_rows_of<Kind>(arrays, rows.outer, rows.length) * rows.length;
  const Index left = rows.outer * rows.length - first;
  const Index padded_rows = (ceil_div(left / rows.length, 4 * kRows) * 4 + 1) * kRows;
  const auto padded = [&](const Stored* from) {
    Scratch<Stored> copy(padded_rows * rows.length);
    std::fill(std::copy_n(from + first, left, copy.begin()), copy.end(), Stored{});
    return copy;
  };
  Scratch<Stored> logits = padded(arrays.logits);
  const Scratch<Stored> grad = is_gradient(Kind) ? padded(arrays.grad) : Scratch<Stored>();
  packed_rows_of<Kind, Stored>(
      {logits.data(), is_gradient(Kind) ? grad.data() : logits.data(), logits.data(), arrays.met_large_pull},
      padded_rows, rows.length);
  std::copy_n(logits.begin(), left, arrays.out + first);
}

// A short row would spend its time on sums across lanes and on its ragged end, so each takes one lane: some
// slabs of [length, inner], turned on their side, are a strip of `length` lines.
template <SoftmaxKind Kind, class Stored>
void turned_rows_of(const SoftmaxArrays<Stored>& arrays, RowGeometry rows) {
  constexpr Index kTogether = 2 * kLanesOf<RealOf<Stored>>;
  const Index slab = rows.length * rows.inner;
  const Index slabs =
      std::min(ceil_div(rows.outer, kTogether), std::max<Index>(1, 512 / slab / kTogether)) * kTogether;
  const Index size = slabs * slab;
  Scratch<Stored> room(3 * size);
  const SoftmaxArrays<Stored> turned{room.data(), room.data() + size, room.data(), arrays.met_large_pull};
  Stored* padded = room.data() + 2 * size;
  for (Index first = 0; first < rows.outer; first += slabs) {
    const Index count = std::min(slabs, rows.outer - first) * slab;
    const SoftmaxArrays<Stored> tile = arrays.from(first * slab);
    const auto turn_in = [&](const Stored* from, Stored* to) {
      if (count < size) std::fill(std::copy_n(from, count, padded), padded + size, Stored{});
      transpose_matrix(count < size ? padded : from, slab, slabs, slab, to, slabs);
    };
    turn_in(tile.logits, room.data());
    if constexpr (is_gradient(Kind)) turn_in(tile.grad, room.data() + size);
    packed_strip_of<Kind>(turned, slabs * rows.inner, rows.length,
                          {tile.logits + size, tile.grad + size, tile.out + size});
    transpose_matrix(turned.out, slabs, slab, slabs, count < size ? padded : tile.out, slab);
    if (count < size) std::copy_n(padded, count, tile.out);
  }
}

template <SoftmaxKind Kind, class Stored>
void short_rows_of(const SoftmaxArrays<Stored>& arrays, RowGeometry rows) {
  // No type has more digits than double, and only a strip compensates its sums.
  if constexpr (!is_gradient(Kind) || !std::is_same_v<Stored, double>) {
    if (rows.inner == 1 && rows.length > 4) return all_packed_rows_of<Kind>(arrays, rows);
  }
  turned_rows_of<Kind>(arrays, rows);
}

void short_rows_kernel(SoftmaxKind kind, const SoftmaxMemory& memory, RowGeometry rows) {
  with_softmax_arrays(kind, memory, [&](auto known, auto arrays) HWY_ATTR {
    short_rows_of<decltype(known)::value>(arrays, rows);
  });
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(short_rows_kernel);

void softmax_short_rows(SoftmaxKind kind, const SoftmaxMemory& memory, RowGeometry rows) {
  HWY_DYNAMIC_DISPATCH(short_rows_kernel)(kind, memory, rows);
}

}  // namespace fovea::simd
#endif
