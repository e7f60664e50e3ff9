#include "core/ops/softmax/softmax_simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/softmax/softmax_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

// Sums run in float over this many vectors, and in double beyond.
constexpr Index kTermsInFloat = 16;

template <SoftmaxKind Kind>
HWY_INLINE Floats pull_weight(Floats p) {
  return Kind == SoftmaxKind::softmax_grad ? p : splat(1);
}

template <SoftmaxKind Kind>
HWY_INLINE Floats scale_of(Floats sum) {
  return Kind == SoftmaxKind::log_softmax ? log_of(sum) : splat(1) / sum;
}

// `out` holds exp(x - max), except for log_softmax.
template <SoftmaxKind Kind, class Access>
HWY_INLINE void finish(SoftmaxArrays arrays, Index i, Access at, Floats max, Floats scale, Floats pulled) {
  Floats result = Kind == SoftmaxKind::log_softmax ? at.load(arrays.logits + i) - max - scale
                                                   : at.load(arrays.out + i) * scale;
  if constexpr (Kind == SoftmaxKind::softmax_grad) result *= at.load(arrays.grad + i) - pulled;
  if constexpr (Kind == SoftmaxKind::log_softmax_grad)
    result = hn::NegMulAdd(result, pulled, at.load(arrays.grad + i));
  at.store(result, arrays.out + i);
}

// NaN, +inf and a row of -inf all make some `x - max` NaN, which the sum then spreads over the row.
template <SoftmaxKind Kind>
HWY_INLINE void row_of(SoftmaxArrays arrays, Index length) {
  constexpr float kLowest = -std::numeric_limits<float>::infinity();
  const float* x = arrays.logits;
  const float* grad = arrays.grad;
  float* out = arrays.out;

  Floats max = splat(kLowest);
  for_vectors(length,
              [&](Index i, auto at) HWY_ATTR { max = hn::Max(max, at.padded(at.load(x + i), kLowest)); });
  max = hn::MaxOfLanes(kFloats, max);

  Wide exponentials = Wide::zero();
  for (Index first = 0; first < length; first += kTermsInFloat * kLanes) {
    Floats part = hn::Zero(kFloats);
    for_vectors(std::min(kTermsInFloat * kLanes, length - first), [&](Index offset, auto at) HWY_ATTR {
      const Index i = first + offset;
      // This pass leaves memory idle unless the next row is fetched meanwhile.
      __builtin_prefetch(x + length + i);
      __builtin_prefetch(out + length + i);
      const Floats e = exp_of(at.load(x + i) - max);
      part += at.padded(e, 0);
      if constexpr (Kind != SoftmaxKind::log_softmax) at.store(e, out + i);
    });
    exponentials.add(Wide::of(part));
  }
  const Floats scale = scale_of<Kind>(splat(static_cast<float>(exponentials.total())));

  // A gradient's terms can cancel, so all of their sum is in double.
  Wide products = Wide::zero();
  for_vectors(is_gradient(Kind) ? length : 0, [&](Index i, auto at) HWY_ATTR {
    products.add_product(Wide::of(at.load(grad + i)), Wide::of(pull_weight<Kind>(at.load(out + i) * scale)));
  });
  const Floats pulled = splat(static_cast<float>(products.total()));
  for_vectors(length, [&](Index i, auto at) HWY_ATTR { finish<Kind>(arrays, i, at, max, scale, pulled); });
}

// The same passes for many rows side by side. Their running totals are in arrays rather than registers, so
// that memory is gone through in order.
template <SoftmaxKind Kind, bool Fetches>
void strip_of(SoftmaxArrays arrays, Index width, Index length, Index stride) {
  struct Totals {
    Floats max, part, scale, pulled;
    Wide sum;
  };
  std::array<Totals, kWidestStrip / kLanes> totals;
  const float* x = arrays.logits;
  const float* grad = arrays.grad;
  float* out = arrays.out;
  const auto each_total = [&](auto&& step)
                              HWY_ATTR { std::for_each_n(totals.begin(), ceil_div(width, kLanes), step); };
  const auto each_in = [&](Range lines, auto&& step) HWY_ATTR {
    for (Index line = lines.start; line < lines.stop; ++line) {
      for_vectors(width, [&](Index column, auto at) HWY_ATTR {
        step(totals[static_cast<std::size_t>(column) / kLanes], line * stride + column, at);
      });
    }
  };
  each_total([](Totals& t) HWY_ATTR {
    t = {hn::Neg(hn::Inf(kFloats)), splat(0), splat(0), splat(0), Wide::zero()};
  });
  each_in({0, length}, [&](Totals& t, Index i, auto at) HWY_ATTR {
    if constexpr (Fetches) __builtin_prefetch(x + i + 2 * stride);
    t.max = hn::Max(t.max, at.load(x + i));
  });
  for (Index first = 0; first < length; first += kTermsInFloat) {
    each_in({first, std::min(length, first + kTermsInFloat)}, [&](Totals& t, Index i, auto at) HWY_ATTR {
      if constexpr (Fetches) __builtin_prefetch(x + i + 2 * stride);
      if constexpr (Fetches) __builtin_prefetch(out + i + 2 * stride);
      const Floats e = exp_of(at.load(x + i) - t.max);
      t.part += e;
      if constexpr (Kind != SoftmaxKind::log_softmax) at.store(e, out + i);
    });
    each_total([](Totals& t) HWY_ATTR {
      t.sum.add(Wide::of(t.part));
      t.part = splat(0);
    });
  }
  each_total([](Totals& t) HWY_ATTR {
    t.scale = scale_of<Kind>(t.sum.narrowed());
    t.sum = Wide::zero();
  });
  if constexpr (is_gradient(Kind)) {
    each_in({0, length}, [&](Totals& t, Index i, auto at) HWY_ATTR {
      t.sum.add_product(Wide::of(at.load(grad + i)), Wide::of(pull_weight<Kind>(at.load(out + i) * t.scale)));
    });
    each_total([](Totals& t) HWY_ATTR { t.pulled = t.sum.narrowed(); });
  }
  each_in({0, length}, [&](const Totals& t, Index i, auto at) HWY_ATTR {
    if constexpr (Fetches) __builtin_prefetch(out + i + 2 * stride);
    finish<Kind>(arrays, i, at, t.max, t.scale, t.pulled);
  });
}

// A forward op on a strip so short that its sums can stay in float, and in registers. Two vectors of rows go
// together, since each alone would mostly wait for its own results.
template <SoftmaxKind Kind>
void short_strip_of(SoftmaxArrays arrays, Index width, Index length) {
  for (Index left = 0; left < width; left += 2 * kLanes) {
    const auto each = [&](auto&& step) HWY_ATTR {
      for (Index i = left; i < length * width; i += width) {
        step(0, i);
        step(1, i + kLanes);
      }
    };
    std::array max = {Whole::load(arrays.logits + left), Whole::load(arrays.logits + left + kLanes)};
    std::array sum = {splat(0), splat(0)};
    each([&](int v, Index i) HWY_ATTR { max[v] = hn::Max(max[v], Whole::load(arrays.logits + i)); });
    each([&](int v, Index i) HWY_ATTR {
      const Floats e = exp_of(Whole::load(arrays.logits + i) - max[v]);
      sum[v] += e;
      Whole::store(e, arrays.out + i);
    });
    const std::array scale = {scale_of<Kind>(sum[0]), scale_of<Kind>(sum[1])};
    each([&](int v, Index i) HWY_ATTR { finish<Kind>(arrays, i, Whole{}, max[v], scale[v], scale[v]); });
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
void transpose(const float* from, Index rows, Index columns, float* to) {
#if HWY_TARGET != HWY_SCALAR
  if (rows >= std::max<Index>(8, columns) && columns >= 4)
    return transpose_blocks<true>(from, rows, columns, to);
  if (columns >= 8 && rows >= 4) return transpose_blocks<false>(from, rows, columns, to);
#endif
  const bool tall = rows > columns;
  for (Index outer = 0; outer < (tall ? columns : rows); ++outer) {
    for (Index inner = 0; tall && inner < rows; ++inner)
      to[outer * rows + inner] = from[inner * columns + outer];
    for (Index inner = 0; !tall && inner < columns; ++inner)
      to[inner * rows + outer] = from[outer * columns + inner];
  }
}

template <SoftmaxKind Kind>
void rows_of(SoftmaxArrays arrays, Index rows, Index length) {
  const auto at = [&](Index row) {
    return SoftmaxArrays{arrays.logits + row * length,
                         is_gradient(Kind) ? arrays.grad + row * length : nullptr, arrays.out + row * length};
  };
  // A short row would spend its time on sums across lanes and on its ragged end, so each takes one lane.
  constexpr Index kLongestTurned = 96;
  if (length > kLongestTurned || kLanes == 1) {
    for (Index row = 0; row < rows; ++row) row_of<Kind>(at(row), length);
    return;
  }
  constexpr Index kTileValues = kLongestTurned * 16;
  HWY_ALIGN std::array<float, kTileValues> logits;
  HWY_ALIGN std::array<float, kTileValues> grad;
  HWY_ALIGN std::array<float, kTileValues> result;
  const Index tile_rows = std::max<Index>(16, std::min(kWidestStrip, 512 / length / 32 * 32));
  for (Index row = 0; row < rows; row += tile_rows) {
    const Index count = std::min(tile_rows, rows - row);
    const SoftmaxArrays tile = at(row);
    for (Index i = 0; i < count * length; i += 16) {
      __builtin_prefetch(tile.logits + count * length + i);
      __builtin_prefetch(tile.out + i);
    }
    transpose(tile.logits, count, length, logits.data());
    if constexpr (is_gradient(Kind)) transpose(tile.grad, count, length, grad.data());
    const SoftmaxArrays turned{logits.data(), grad.data(), result.data()};
    if (!is_gradient(Kind) && length <= kTermsInFloat && count % (2 * kLanes) == 0) {
      short_strip_of<Kind>(turned, count, length);
    } else {
      strip_of<Kind, false>(turned, count, length, count);
    }
    transpose(result.data(), length, count, tile.out);
  }
}

void rows_kernel(SoftmaxKind kind, SoftmaxArrays arrays, Index rows, Index length) {
  constexpr std::array kByKind = {rows_of<SoftmaxKind::softmax>, rows_of<SoftmaxKind::log_softmax>,
                                  rows_of<SoftmaxKind::softmax_grad>, rows_of<SoftmaxKind::log_softmax_grad>};
  kByKind[static_cast<std::size_t>(kind)](arrays, rows, length);
}

void columns_kernel(SoftmaxKind kind, SoftmaxArrays arrays, Index width, Index length, Index stride) {
  constexpr std::array kByKind = {
      strip_of<SoftmaxKind::softmax, true>, strip_of<SoftmaxKind::log_softmax, true>,
      strip_of<SoftmaxKind::softmax_grad, true>, strip_of<SoftmaxKind::log_softmax_grad, true>};
  kByKind[static_cast<std::size_t>(kind)](arrays, width, length, stride);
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
