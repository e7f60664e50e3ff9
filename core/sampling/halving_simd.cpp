#include "core/sampling/halving_simd.h"

#include <algorithm>
#include <array>
#include <cmath>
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

// Halved first, so that it cannot overflow.
template <class Real>
HWY_INLINE Real mean_of_reals(Real a, Real b, Real half) {
  return a * half + b * half;
}

#if HWY_TARGET != HWY_SCALAR
// From two vectors of one channel in each of two rows.
template <class Tag, class Vector>
HWY_INLINE Vector means_of(Tag tag, Halving rounding, const std::array<Vector, 2>& upper,
                           const std::array<Vector, 2>& lower) {
  if constexpr (std::is_floating_point_v<hn::TFromD<Tag>>) {
    const Vector half = hn::Set(tag, 0.5);
    const Vector left = mean_of_reals(upper[0], lower[0], half);
    const Vector right = mean_of_reals(upper[1], lower[1], half);
    return mean_of_reals(hn::ConcatEven(tag, right, left), hn::ConcatOdd(tag, right, left), half);
  } else {
    const hn::RepartitionToWide<Tag> pairs;
    const auto constant = [&](int value) HWY_ATTR { return hn::Set(pairs, value); };
    const auto halved = [](auto sums) HWY_ATTR { return hn::ShiftRight<1>(sums); };
    const auto summed = [&](Vector bytes) HWY_ATTR {
      return (hn::BitCast(pairs, bytes) & constant(0xff)) + hn::ShiftRight<8>(hn::BitCast(pairs, bytes));
    };
    const auto means = [&](int i) HWY_ATTR {
      return hn::BitCast(tag, mean_of_bytes(rounding, summed(upper[i]), summed(lower[i]), constant, halved));
    };
    return hn::ConcatEven(tag, means(1), means(0));
  }
}

template <int Depth, class Element>
HWY_INLINE void halve_vectors(Halving rounding, const Element* upper, const Element* lower, Element* to) {
  const hn::ScalableTag<Element> tag;
  using Vector = hn::Vec<decltype(tag)>;
  const auto channels_at = [&](const Element* from) HWY_ATTR __attribute__((always_inline)) {
    std::array<Vector, Depth> c;
    if constexpr (Depth == 1) c[0] = hn::LoadU(tag, from);
    if constexpr (Depth == 2) hn::LoadInterleaved2(tag, from, c[0], c[1]);
    if constexpr (Depth == 3) hn::LoadInterleaved3(tag, from, c[0], c[1], c[2]);
    if constexpr (Depth == 4) hn::LoadInterleaved4(tag, from, c[0], c[1], c[2], c[3]);
    return c;
  };
  const Index next = Depth * hn::Lanes(tag);
  const std::array read = {channels_at(upper), channels_at(upper + next), channels_at(lower),
                           channels_at(lower + next)};
  std::array<Vector, Depth> c;
#pragma GCC unroll 4
  for (int i = 0; i < Depth; ++i)
    c[i] = means_of(tag, rounding, std::array{read[0][i], read[1][i]}, std::array{read[2][i], read[3][i]});
  if constexpr (Depth == 1) hn::StoreU(c[0], tag, to);
  if constexpr (Depth == 2) hn::StoreInterleaved2(c[0], c[1], tag, to);
  if constexpr (Depth == 3) hn::StoreInterleaved3(c[0], c[1], c[2], tag, to);
  if constexpr (Depth == 4) hn::StoreInterleaved4(c[0], c[1], c[2], c[3], tag, to);
}
#endif

// A ragged end goes with the vector that overlaps the one before it.
template <int Depth, class Element>
void halve_row(Halving rounding, const Element* upper, const Element* lower, Index width, Element* to) {
#if HWY_TARGET != HWY_SCALAR
  if (const auto lanes = static_cast<Index>(hn::Lanes(hn::ScalableTag<Element>())); width >= lanes) {
    for (Index x = 0; x < width; x += lanes) {
      const Index at = std::min(x, width - lanes) * Depth;
      halve_vectors<Depth>(rounding, upper + 2 * at, lower + 2 * at, to + at);
    }
    return;
  }
#endif
  for (Index i = 0; i < width * Depth; ++i) {
    const Index at = 2 * i - i % Depth;
    if constexpr (std::is_floating_point_v<Element>) {
      const auto down = [&](Index x) { return mean_of_reals<Element>(upper[x], lower[x], 0.5); };
      to[i] = mean_of_reals<Element>(down(at), down(at + Depth), 0.5);
    } else {
      to[i] = static_cast<Element>(mean_of_bytes(
          rounding, upper[at] + upper[at + Depth], lower[at] + lower[at + Depth],
          [](int value) { return value; }, [](int sum) { return sum >> 1; }));
    }
  }
}

template <class Element>
void halve_rows(const Separable& plan, Halving rounding, const Tensor& in, TensorBuilder& out, Range rows) {
  const auto halve_one = std::array{halve_row<1, Element>, halve_row<2, Element>, halve_row<3, Element>,
                                    halve_row<4, Element>}[plan.in.depth - 1];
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
