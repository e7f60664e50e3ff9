#include "core/ops/glue/glue_simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/glue/glue_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

void truncate_kernel(const float* from, Index count, float* to) {
  for_vectors(count, [&](Index i, auto at) HWY_ATTR { at.store(hn::Trunc(at.load(from + i)), to + i); });
}

void normalize_kernel(const float* from, Index count, NormTables tables, float* to) {
  for_vectors(count, [&](Index i, auto at) HWY_ATTR {
    at.store(
        (at.load(from + i) - at.load(tables.high + i) - at.load(tables.low + i)) * at.load(tables.gain + i),
        to + i);
  });
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(truncate_kernel);
HWY_EXPORT(normalize_kernel);

void truncate(const float* from, Index count, float* to) {
  HWY_DYNAMIC_DISPATCH(truncate_kernel)(from, count, to);
}

void normalize(const float* from, Index count, NormTables tables, float* to) {
  HWY_DYNAMIC_DISPATCH(normalize_kernel)(from, count, tables, to);
}

}  // namespace fovea::simd
#endif
