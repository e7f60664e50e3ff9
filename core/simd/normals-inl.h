// The logarithm, sine and cosine that turn uniforms into normals. Highway includes this once for each
// instruction set.
#if defined(FOVEA_SIMD_NORMALS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FOVEA_SIMD_NORMALS_INL
#undef FOVEA_SIMD_NORMALS_INL
#else
#define FOVEA_SIMD_NORMALS_INL
#endif

#include <array>
#include <initializer_list>
#include <numbers>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

/// The terms go from the highest power down. Those for float are minimax fits, each within 6e-8; those for
/// double are Taylor's, to within 1e-16.
template <class Vector>
HWY_INLINE Vector polynomial(Vector x, std::initializer_list<hn::TFromV<Vector>> terms) {
  using Real = hn::TFromV<Vector>;
  Vector sum = splat<Real>(*terms.begin());
#pragma GCC unroll 12
  for (const Real* term = terms.begin() + 1; term != terms.end(); ++term)
    sum = hn::MulAdd(sum, x, splat<Real>(*term));
  return sum;
}

/// -2·ln(x / 2^Shift), for x that is neither 0 nor denormal.
template <int Shift = 0>
HWY_INLINE Floats minus_twice_log(Floats x) {
  // It is 2^power · (1 + f), with 1 + f within a factor of √2 of 1.
  const auto root_half = hn::BitCast(kInts, splat(std::numbers::sqrt2_v<float> / 2));
  const auto above = hn::BitCast(kInts, x) - (root_half + hn::Set(kInts, Shift << 23));
  const Floats power = hn::ConvertTo(kFloats, hn::ShiftRight<23>(above));
  const Floats f = hn::BitCast(kFloats, (above & hn::Set(kInts, 0x7fffff)) + root_half) - splat(1);
  const Floats series = polynomial(f, {-0.174696821F, 0.286150528F, -0.298359527F, 0.331410155F,
                                       -0.399241437F, 0.500035105F, -0.666679005F, 0.999999832F, -2});
  return hn::MulAdd(series, f, power * splat(-2 * std::numbers::ln2_v<float>));
}

HWY_INLINE Doubles minus_twice_log(Doubles x) {
  constexpr auto& kBits = kTagOf<std::uint64_t>;
  const auto root_half = hn::BitCast(kBits, splat<double>(std::numbers::sqrt2 / 2));
  const auto above = hn::BitCast(kBits, x) + (hn::BitCast(kBits, splat<double>(1)) - root_half);
  const Doubles power = hn::Or(hn::BitCast(kDoubles, hn::ShiftRight<52>(above)), splat<double>(0x1p52)) -
                        splat<double>(0x1p52 + 1023);
  const Doubles rest = hn::BitCast(kDoubles, (above & hn::Set(kBits, (1ULL << 52) - 1)) + root_half);
  const Doubles s = (rest - splat<double>(1)) / (rest + splat<double>(1));
  const Doubles series = polynomial(s * s, {-4.0 / 19, -4.0 / 17, -4.0 / 15, -4.0 / 13, -4.0 / 11, -4.0 / 9,
                                            -4.0 / 7, -4.0 / 5, -4.0 / 3, -4});
  return hn::MulAdd(series, s, power * splat<double>(-2 * std::numbers::ln2));
}

/// For angles within a quarter turn of 0.
HWY_INLINE std::array<Floats, 2> sine_and_cosine(Floats r) {
  const Floats r2 = r * r;
  return {
      hn::MulAdd(polynomial(r2, {2.60001832e-6F, -1.98065988e-4F, 8.33301707e-3F, -0.166666571F}), r2 * r, r),
      polynomial(r2, {2.31940018e-5F, -1.38559113e-3F, 4.16639875e-2F, -0.499999322F, 1})};
}

// From half the angle, whose series are shorter.
HWY_INLINE std::array<Doubles, 2> sine_and_cosine(Doubles r) {
  const Doubles h = r * splat<double>(0.5);
  const Doubles h2 = h * h;
  const Doubles sine = hn::MulAdd(polynomial(h2, {-1 / 1307674368000.0, 1 / 6227020800.0, -1 / 39916800.0,
                                                  1 / 362880.0, -1 / 5040.0, 1 / 120.0, -1 / 6.0}),
                                  h2 * h, h);
  const Doubles cosine = polynomial(h2, {1 / 20922789888000.0, -1 / 87178291200.0, 1 / 479001600.0,
                                         -1 / 3628800.0, 1 / 40320.0, -1 / 720.0, 1 / 24.0, -0.5, 1});
  const Doubles twice = sine + sine;
  return {twice * cosine, hn::NegMulAdd(twice, sine, splat<double>(1))};
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
