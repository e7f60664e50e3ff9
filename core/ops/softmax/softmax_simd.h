#pragma once

#include "core/ops/softmax/softmax_math.h"
#include "core/simd/stores.h"

namespace fovea::simd {

/// The tensors' own memory. The exponentials leave it idle unless what comes next is fetched meanwhile.
struct Upcoming {
  const std::byte* logits = nullptr;
  const std::byte* grad = nullptr;
  const std::byte* out = nullptr;  ///< The logits again if the output goes past the cache.
  Index bytes = 0;                 ///< Of an element; 0 where nothing is to be fetched.

  Upcoming from(Index first) const {
    return {logits + first * bytes, grad + first * bytes, out + first * bytes, bytes};
  }
  [[gnu::always_inline]] void fetch(Index i, bool has_grad) const {
    __builtin_prefetch(logits + i * bytes, 0, 2);
    __builtin_prefetch(out + i * bytes, 0, 2);
    if (has_grad) __builtin_prefetch(grad + i * bytes);
  }
};

/// Arrays of one shape; `grad` is null for the forward ops.
template <class Real>
struct SoftmaxArrays {
  const Real* logits;
  const Real* grad;
  Real* out;
  Upcoming upcoming;
  Real* exponentials = out;        ///< Where those of a row wait for their sum.
  Stores stores = Stores::cached;  ///< Streamed ones need whole cache lines.

  SoftmaxArrays from(Index first) const {
    return {logits + first,
            grad ? grad + first : nullptr,
            out + first,
            upcoming.from(first),
            exponentials == out ? out + first : exponentials,
            stores};
  }
};

inline constexpr Index kWidestStrip = 512;
inline constexpr Index kPackedWidth = 32;
inline constexpr Index kMostShortLines = 128;
inline constexpr Index kLongestPacked = 64;

template <class Real>
struct Softmax {
  SoftmaxKind kind;

  /// The totals of a row, or of a piece of one. For softmax_grad, `pulled` is not yet divided by `sum`.
  RowTotals<double> start_piece(const SoftmaxArrays<Real>& arrays, Index length) const;
  /// `share` is exp(the piece's max - the row's).
  void finish_piece(const SoftmaxArrays<Real>& arrays, Index length, const RowTotals<double>& row,
                    double share) const;

  /// For slabs of [length, inner] that are small: up to kMostShortLines long, or kLongestPacked if `inner`
  /// is 1.
  void short_rows(const SoftmaxArrays<Real>& arrays, RowGeometry rows) const;
  /// Up to kWidestStrip adjacent columns of `length` values that lie `stride` apart.
  void columns(const SoftmaxArrays<Real>& arrays, Index width, Index length, Index stride) const;
  /// The same for lines that follow on from each other in the cache, and are a multiple of kPackedWidth wide.
  void packed_columns(const SoftmaxArrays<Real>& arrays, Index width, Index length) const;
};

}  // namespace fovea::simd
