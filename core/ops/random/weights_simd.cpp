#include "core/ops/random/weights_simd.h"

#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/random/weights_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

HWY_INLINE Doubles weight_of(Doubles logit, double max) {
  const auto all = [](double value) HWY_ATTR { return hn::Set(kDoubles, value); };
  const Doubles x = logit - all(max);
  // Adding this leaves the nearest power of two in the low bits, already biased as an exponent.
  const Doubles magic = all(0x1.8p52 + 1023);
  const Doubles shifted = hn::MulAdd(x, all(std::numbers::log2e), magic);
  const Doubles r = hn::NegMulAdd(shifted - magic, all(std::numbers::ln2), x);
  // The Taylor series to r^9, in two halves that do not wait for each other.
  const Doubles r2 = r * r;
  Doubles odd = all(1.0 / 362880);
  for (const double term : {1.0 / 5040, 1.0 / 120, 1.0 / 6, 1.0}) odd = hn::MulAdd(odd, r2, all(term));
  Doubles even = all(1.0 / 40320);
  for (const double term : {1.0 / 720, 1.0 / 24, 0.5, 1.0}) even = hn::MulAdd(even, r2, all(term));
  const Doubles power = hn::BitCast(
      kDoubles, hn::ShiftLeft<52>(hn::BitCast(hn::RebindToUnsigned<decltype(kDoubles)>(), shifted)));
  return hn::IfThenZeroElse(x < all(-700), hn::MulAdd(odd, r, even) * power);
}

template <class Access>
HWY_INLINE Wide weights_at(const float* logits, Access at, double max) {
  const Wide values = Wide::of(at.padded(at.load(logits), -std::numeric_limits<float>::infinity()));
  return {weight_of(values.lower, max), kLanes > 1 ? weight_of(values.upper, max) : values.upper};
}

template <class Access>
HWY_INLINE Wide weights_at(const double* logits, Access at, double max) {
  return {weight_of(at.padded(at.load(logits), -std::numeric_limits<double>::infinity()), max),
          hn::Zero(kDoubles)};
}

template <class Real>
void class_weights_kernel(const Real* logits, Index count, double max, double* out) {
  constexpr Index kStep = kLanesOf<double>;
  for_vectors<Real>(count, [&](Index i, auto at) HWY_ATTR {
    const Wide weights = weights_at(logits + i, at, max);
    const auto put = [&](Doubles values, Index first) HWY_ATTR {
      first + kStep <= count ? Whole::store(values, out + first)
                             : Part{count - first}.store(values, out + first);
    };
    put(weights.lower, i);
    if (kStep < kLanesOf<Real> && i + kStep < count) put(weights.upper, i + kStep);
  });
}
FOVEA_INSTANCES(class_weights_kernel)

template <class Real>
double total_weight_kernel(const Real* logits, Index count, double max) {
  Wide sum = Wide::zero();
  for_vectors<Real>(count, [&](Index i, auto at) HWY_ATTR { sum.add(weights_at(logits + i, at, max)); });
  return sum.total();
}
FOVEA_INSTANCES(total_weight_kernel)

double rough_total_weight_kernel(const float* logits, Index count, float max) {
  Wide sum = Wide::zero();
  for_vectors(count, [&](Index i, auto at) HWY_ATTR {
    sum.add(Wide::of(at.padded(exp_of(at.load(logits + i) - splat(max)), 0)));
  });
  return sum.total();
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

FOVEA_EXPORT_INSTANCES(class_weights_kernel)
FOVEA_EXPORT_INSTANCES(total_weight_kernel)
HWY_EXPORT(rough_total_weight_kernel);

double rough_total_weight(const float* logits, Index count, float max) {
  return HWY_DYNAMIC_DISPATCH(rough_total_weight_kernel)(logits, count, max);
}

template <class Real>
void class_weights(const Real* logits, Index count, double max, double* out) {
  class_weights_kernel<Real>()(logits, count, max, out);
}
template void class_weights(const float*, Index, double, double*);
template void class_weights(const double*, Index, double, double*);

template <class Real>
double total_weight(const Real* logits, Index count, double max) {
  return total_weight_kernel<Real>()(logits, count, max);
}
template double total_weight(const float*, Index, double);
template double total_weight(const double*, Index, double);

}  // namespace fovea::simd
#endif
