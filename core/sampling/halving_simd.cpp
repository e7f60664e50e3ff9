#include "core/sampling/halving_simd.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <type_traits>
#include "core/sampling/passes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/sampling/halving_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

// Each row's two bytes come summed. It serves numbers and vectors alike.
template <class Sums, class Constant, class Halve>
HWY_INLINE Sums mean_of_bytes(Halving rounding, Sums upper, Sums lower, Constant constant, Halve halved) {
  const Sums one = constant(1);
  if (rounding == Halving::half_up_each_way) return halved(halved(upper + one) + halved(lower + one) + one);
  const Sums sum = upper + lower;
  return halved(halved(sum + one + (rounding == Halving::half_up ? one : halved(halved(sum)) & one)));
}

#if HWY_TARGET != HWY_SCALAR
// Channels are taken apart, so that two neighbours make one 16-bit lane.
template <int Depth>
HWY_INLINE void halve_byte_vectors(Halving rounding, const std::uint8_t* upper, const std::uint8_t* lower,
                                   std::uint8_t* to) {
  const hn::ScalableTag<std::uint8_t> bytes;
  const hn::ScalableTag<std::uint16_t> pairs;
  using Channels = std::array<hn::Vec<decltype(bytes)>, Depth>;
  const auto channels_at = [&](const std::uint8_t* from) HWY_ATTR __attribute__((always_inline)) {
    Channels c;
    if constexpr (Depth == 1) c[0] = hn::LoadU(bytes, from);
    if constexpr (Depth == 2) hn::LoadInterleaved2(bytes, from, c[0], c[1]);
    if constexpr (Depth == 3) hn::LoadInterleaved3(bytes, from, c[0], c[1], c[2]);
    if constexpr (Depth == 4) hn::LoadInterleaved4(bytes, from, c[0], c[1], c[2], c[3]);
    return c;
  };
  const auto constant = [&](int value) HWY_ATTR { return hn::Set(pairs, value); };
  const auto halved = [](auto sums) HWY_ATTR { return hn::ShiftRight<1>(sums); };
  const auto summed = [&](auto channel) HWY_ATTR {
    return (hn::BitCast(pairs, channel) & constant(0xff)) + hn::ShiftRight<8>(hn::BitCast(pairs, channel));
  };
  const auto means_from = [&](Index first) HWY_ATTR __attribute__((always_inline)) {
    Channels above = channels_at(upper + first);
    const Channels below = channels_at(lower + first);
#pragma GCC unroll 4
    for (int i = 0; i < Depth; ++i)
      above[i] =
          hn::BitCast(bytes, mean_of_bytes(rounding, summed(above[i]), summed(below[i]), constant, halved));
    return above;
  };
  Channels c = means_from(0);
  const Channels right = means_from(Depth * hn::Lanes(bytes));
#pragma GCC unroll 4
  for (int i = 0; i < Depth; ++i) c[i] = hn::ConcatEven(bytes, right[i], c[i]);
  if constexpr (Depth == 1) hn::StoreU(c[0], bytes, to);
  if constexpr (Depth == 2) hn::StoreInterleaved2(c[0], c[1], bytes, to);
  if constexpr (Depth == 3) hn::StoreInterleaved3(c[0], c[1], c[2], bytes, to);
  if constexpr (Depth == 4) hn::StoreInterleaved4(c[0], c[1], c[2], c[3], bytes, to);
}
#endif

// A ragged end goes with the vector that overlaps the one before it.
template <int Depth>
void halve_row(Halving rounding, const std::uint8_t* upper, const std::uint8_t* lower, Index width,
               std::uint8_t* to) {
#if HWY_TARGET != HWY_SCALAR
  if (const auto lanes = static_cast<Index>(hn::Lanes(hn::ScalableTag<std::uint8_t>())); width >= lanes) {
    for (Index x = 0; x < width; x += lanes) {
      const Index at = std::min(x, width - lanes) * Depth;
      halve_byte_vectors<Depth>(rounding, upper + 2 * at, lower + 2 * at, to + at);
    }
    return;
  }
#endif
  for (Index i = 0; i < width * Depth; ++i) {
    const Index at = 2 * i - i % Depth;
    to[i] = static_cast<std::uint8_t>(mean_of_bytes(
        rounding, upper[at] + upper[at + Depth], lower[at] + lower[at + Depth],
        [](int value) { return value; }, [](int sum) { return sum >> 1; }));
  }
}

// A vector holds as many whole pixels as fit, and the next one overwrites the rest.
template <int Depth, std::floating_point Real>
void halve_row(Halving /*rounding*/, const Real* upper, const Real* lower, Index width, Real* to) {
  constexpr Index kCount = kLanesOf<Real>;
  // Halved first, so that it cannot overflow.
  const auto mean = [](auto a, auto b, auto half) HWY_ATTR { return a * half + b * half; };
  Index i = 0;
  if constexpr (kCount >= Depth) {
    const hn::RebindToSigned<std::remove_cvref_t<decltype(kTagOf<Real>)>> ints;
    std::array<hwy::MakeSigned<Real>, kCount> lanes;
    for (int k = 0; k < kCount; ++k) lanes[k] = 2 * k - k % Depth;
    const auto lefts = hn::LoadU(ints, lanes.data());
    const auto rights = lefts + hn::Set(ints, Depth);
    const VectorOf<Real> half = splat<Real>(0.5);
    for (; i + kCount <= width * Depth; i += kCount / Depth * Depth) {
      // The hardware loses its way between two short rows.
      for (const Real* row : {upper, lower}) {
        for (Index line = 0; line < 2 * kCount; line += 64 / sizeof(Real))
          hwy::Prefetch(row + 2 * i + line + 4096 / sizeof(Real));
      }
      const VectorOf<Real> first = mean(Whole::load(upper + 2 * i), Whole::load(lower + 2 * i), half);
      const VectorOf<Real> second =
          mean(Whole::load(upper + 2 * i + kCount), Whole::load(lower + 2 * i + kCount), half);
      Whole::store(mean(lookup_two(first, second, lefts), lookup_two(first, second, rights), half), to + i);
    }
  }
  const auto down = [&](Index at) { return mean(upper[at], lower[at], Real{0.5}); };
  for (; i < width * Depth; ++i)
    to[i] = mean(down(2 * i - i % Depth), down(2 * i - i % Depth + Depth), Real{0.5});
}

template <class Element>
void halve_rows(const Separable& plan, Halving rounding, const Tensor& in, TensorBuilder& out, Range rows) {
  using HalveRow = void (*)(Halving, const Element*, const Element*, Index, Element*);
  const HalveRow halve_one =
      std::array<HalveRow, 4>{halve_row<1>, halve_row<2>, halve_row<3>, halve_row<4>}[plan.in.depth - 1];
  for (Index row = rows.start; row < rows.stop; ++row) {
    const Index plane = row / plan.out.height;
    const Index y = row % plan.out.height;
    const Element* upper = in.data<Element>() + plan.in.flat({plane, 2 * y, 0, 0});
    halve_one(rounding, upper, upper + plan.in.width * plan.in.depth, plan.out.width,
              out.data<Element>() + plan.out.flat({plane, y, 0, 0}));
  }
}

void halving_kernel(const Separable& plan, Halving rounding, const Tensor& in, TensorBuilder& out,
                    Range rows) {
  if (in.dtype() == DType::uint8) return halve_rows<std::uint8_t>(plan, rounding, in, out, rows);
  (in.dtype() == DType::float32 ? halve_rows<float> : halve_rows<double>)(plan, rounding, in, out, rows);
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(halving_kernel);

namespace {

bool takes_pairs(const AxisTaps& axis, double half) {
  if (axis.inputs != 2 * axis.outputs() || std::ssize(axis.taps) != axis.inputs) return false;
  for (Index i = 0; i < axis.inputs; ++i) {
    if (axis.taps[i].source != i || axis.taps[i].weight != half || axis.starts[i / 2] != i / 2 * 2)
      return false;
  }
  return true;
}

}  // namespace

std::optional<Halving> halving_of(const Separable& plan, DType in, DType out) {
  // Narrower rows would not fill a vector.
  constexpr Index kLeastBytes = 64;
  const auto half = [](const FixedPass& pass) { return std::ldexp(0.5, pass.weight_bits); };
  const bool has_kernel =
      in == out && (in == DType::uint8 || in == DType::float32 || in == DType::float64) && plan.in.depth <= 4;
  // A tiny plane must be summed alone as it is among many.
  const bool is_tiny = plan.stands_for_planes || plan.in.width * plan.in.depth <= kLongestShortRow;
  if (!has_kernel || is_tiny || plan.out.width * size_of(in) < kLeastBytes ||
      !takes_pairs(plan.across, half(plan.across_pass)) || !takes_pairs(plan.down, half(plan.down_pass)))
    return std::nullopt;
  if (plan.arithmetic == TapArithmetic::real) return Halving::half_to_even;
  // OpenCV's first pass keeps enough bits to lose none of a half.
  return plan.across_pass.most == FixedPass().most ? Halving::half_up_each_way : Halving::half_up;
}

void halve(const Separable& plan, Halving rounding, const Tensor& in, TensorBuilder& out,
           const Context& context) {
  context.for_chunks(plan.out.planes * plan.out.height,
                     items_per_chunk(plan.out.width * plan.out.depth * size_of(in.dtype()) / 2),
                     [&](Range rows) {
                       HWY_DYNAMIC_DISPATCH(halving_kernel)(plan, rounding, in, out, rows);
                     });
}

}  // namespace fovea::simd
#endif
