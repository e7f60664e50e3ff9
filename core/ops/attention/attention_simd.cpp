#include "core/ops/attention/attention_simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/attention/attention_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

template <class Real>
void fuse_heads_kernel(const AttentionPlan& plan, const Real* heads, Index head_stride, double* row) {
  const Index count = plan.heads_a_map();
  const Index keys = plan.keys;
  const auto with = [&](auto join, double divisor) HWY_ATTR {
    for_vectors<double>(keys, [&](Index key, auto at) HWY_ATTR {
      Doubles all = at.widened(heads + key);
      for (Index head = 1; head < count; ++head) {
        // The hardware does not keep up with so many rows at once.
        hwy::Prefetch(heads + head * head_stride + key + keys);
        all = join(all, at.widened(heads + head * head_stride + key));
      }
      at.store(count > 1 ? all / splat<double>(divisor) : all, row + key);
    });
  };
  if (plan.fusion == Heads::mean)
    return with([](Doubles all, Doubles value) HWY_ATTR { return all + value; }, static_cast<double>(count));
  const bool is_max = plan.fusion == Heads::max;
  with(
      [=](Doubles all, Doubles value) HWY_ATTR {
        return hn::IfThenElse(hn::Or(is_max ? value > all : value < all, hn::IsNaN(value)), value, all);
      },
      1);
}
FOVEA_INSTANCES(fuse_heads_kernel)

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

FOVEA_EXPORT_INSTANCES(fuse_heads_kernel)

template <class Real>
void fuse_heads(const AttentionPlan& plan, const Real* heads, Index head_stride, double* row) {
  fuse_heads_kernel<Real>()(plan, heads, head_stride, row);
}
template void fuse_heads(const AttentionPlan&, const float*, Index, double*);
template void fuse_heads(const AttentionPlan&, const double*, Index, double*);

}  // namespace fovea::simd
#endif
