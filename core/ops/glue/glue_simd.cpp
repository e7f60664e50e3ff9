#include "core/ops/glue/glue_simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/glue/glue_simd.cpp"
#include <hwy/foreach_target.h>

#include <cmath>
#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

template <class Real>
void truncate_kernel(const Real* from, Index count, Real* to) {
  for_vectors<Real>(count,
                    [&](Index i, auto at) HWY_ATTR { at.store(hn::Trunc(at.load(from + i)), to + i); });
}
FOVEA_INSTANCES(truncate_kernel)

void round_to_odd_kernel(const double* HWY_RESTRICT from, Index count, float* HWY_RESTRICT to) {
  // The 14 bits that are left fit float32 even where bfloat16 has its denormals.
  constexpr std::uint64_t kDropped = (std::uint64_t{1} << 39) - 1;
  for (Index i = 0; i < count; ++i) {
    const auto bits = std::bit_cast<std::uint64_t>(from[i]);
    to[i] = static_cast<float>(std::bit_cast<double>((bits | ((bits & kDropped) + kDropped)) & ~kDropped));
  }
}

void normalize_kernel(const float* from, Index count, NormTables tables, float* to) {
  const auto with = [&](auto entry) HWY_ATTR {
    for_vectors(count, [&](Index i, auto at) HWY_ATTR {
      at.store((at.load(from + i) - entry(tables.high, i, at) - entry(tables.low, i, at)) *
                   entry(tables.gain, i, at),
               to + i);
    });
  };
  if (tables.are_constant)
    return with([](const float* table, Index, auto) HWY_ATTR { return splat(*table); });
  with([](const float* table, Index i, auto at) HWY_ATTR { return at.load(table + i); });
}

void normalize_doubles_kernel(const double* HWY_RESTRICT from, Index count, double divisor,
                              const ChannelNorm* norms, bool is_constant, double* HWY_RESTRICT to) {
  const ChannelNorm first = *norms;
  const auto with = [&](double by) HWY_ATTR {
    for (Index i = 0; is_constant && i < count; ++i) to[i] = normalized(from[i], by, first);
    for (Index i = 0; !is_constant && i < count; ++i) to[i] = normalized(from[i], by, norms[i]);
  };
  // The divisions are all the work, and the compiler leaves out one by 1.
  divisor == 1 ? with(1) : with(divisor);
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

FOVEA_EXPORT_INSTANCES(truncate_kernel)
HWY_EXPORT(round_to_odd_kernel);
HWY_EXPORT(normalize_kernel);
HWY_EXPORT(normalize_doubles_kernel);

template <class Real>
void truncate(const Real* from, Index count, Real* to) {
  truncate_kernel<Real>()(from, count, to);
}
template void truncate(const float*, Index, float*);
template void truncate(const double*, Index, double*);

void round_to_odd(const double* from, Index count, float* to) {
  HWY_DYNAMIC_DISPATCH(round_to_odd_kernel)(from, count, to);
}

void normalize(const float* from, Index count, NormTables tables, float* to) {
  HWY_DYNAMIC_DISPATCH(normalize_kernel)(from, count, tables, to);
}

void normalize(const double* from, Index count, double divisor, const ChannelNorm* norms, bool is_constant,
               double* to) {
  HWY_DYNAMIC_DISPATCH(normalize_doubles_kernel)(from, count, divisor, norms, is_constant, to);
}

}  // namespace fovea::simd
#endif
