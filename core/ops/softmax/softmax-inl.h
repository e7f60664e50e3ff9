// What softmax's vector kernels share. Highway includes this once for each instruction set.
#if defined(FOVEA_SOFTMAX_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FOVEA_SOFTMAX_INL
#undef FOVEA_SOFTMAX_INL
#else
#define FOVEA_SOFTMAX_INL
#endif

#include "core/ops/softmax/softmax_memory.h"
#include "core/simd/stored-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

/// So many vectors are summed plainly before they join a sum of more digits.
inline constexpr Index kTermsAtOnce = 16;

template <class Stored>
struct SoftmaxArrays {
  const Stored* logits;
  const Stored* grad;
  Stored* out;
  std::atomic<bool>* met_large_pull = nullptr;
  bool streams = false;

  static SoftmaxArrays of(const SoftmaxMemory& memory) {
    return {reinterpret_cast<const Stored*>(memory.logits), reinterpret_cast<const Stored*>(memory.grad),
            reinterpret_cast<Stored*>(memory.out), memory.met_large_pull, memory.stores == Stores::streamed};
  }
  SoftmaxArrays from(Index first) const {
    return {logits + first, grad + first, out + first, met_large_pull, streams};
  }

  /// The exponentials leave memory idle unless what comes next is fetched meanwhile.
  template <SoftmaxKind Kind>
  HWY_INLINE void fetch(Index i) const {
    __builtin_prefetch(logits + i, 0, 2);
    if (!streams) __builtin_prefetch(out + i, 1, 2);
    if (is_gradient(Kind)) __builtin_prefetch(grad + i);
  }
};

template <SoftmaxKind Kind, class Vector>
HWY_INLINE Vector pull_weight(Vector p) {
  return Kind == SoftmaxKind::softmax_grad ? p : splat<hn::TFromV<Vector>>(1);
}

template <SoftmaxKind Kind, class Vector>
HWY_INLINE Vector scale_of(Vector sum) {
  return Kind == SoftmaxKind::log_softmax ? log_of(sum) : splat<hn::TFromV<Vector>>(1) / sum;
}

/// What turns a row's exponentials into results.
template <class Real>
struct Finish {
  VectorOf<Real> max, scale, pulled;

  /// Once for each row that is written.
  template <SoftmaxKind Kind, class Stored>
  HWY_INLINE void note_large_pull(const SoftmaxArrays<Stored>& arrays) const {
    if (is_gradient(Kind) &&
        HWY_UNLIKELY(!hn::AllTrue(kTagOf<Real>, hn::Abs(pulled) < splat<Real>(kLargePull))))
      *arrays.met_large_pull = true;
  }

  /// `held` is exp(x - max), and for log_softmax x itself.
  template <SoftmaxKind Kind, class Stored, class Access>
  HWY_INLINE void write(VectorOf<Real> held, const SoftmaxArrays<Stored>& arrays, Index i, Access at) const {
    VectorOf<Real> result = Kind == SoftmaxKind::log_softmax ? held - max - scale : held * scale;
    if constexpr (Kind == SoftmaxKind::softmax_grad) result *= load_stored(at, arrays.grad + i) - pulled;
    if constexpr (Kind == SoftmaxKind::log_softmax_grad)
      result = hn::NegMulAdd(result, pulled, load_stored(at, arrays.grad + i));
    if (std::is_same_v<Access, Whole> && arrays.streams)
      return store_rounded(Streamed{}, result, arrays.out + i);
    store_rounded(at, result, arrays.out + i);
  }
};

/// Calls `work` with the kind as a constant's type, and the arrays in their own type.
template <class Work>
HWY_INLINE void with_softmax_arrays(SoftmaxKind kind, const SoftmaxMemory& memory, Work work) {
  using enum SoftmaxKind;
  with_stored_type(memory.dtype, [&]<class Stored>(Stored) HWY_ATTR {
    const auto arrays = SoftmaxArrays<Stored>::of(memory);
    if (kind == softmax) return work(std::integral_constant<SoftmaxKind, softmax>(), arrays);
    if (kind == log_softmax) return work(std::integral_constant<SoftmaxKind, log_softmax>(), arrays);
    if (kind == softmax_grad) return work(std::integral_constant<SoftmaxKind, softmax_grad>(), arrays);
    return work(std::integral_constant<SoftmaxKind, log_softmax_grad>(), arrays);
  });
  if (memory.stores == Stores::streamed) hwy::FlushStream();
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
