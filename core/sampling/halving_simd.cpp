#include "core/sampling/halving_simd.h"

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/sampling/halving_simd.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include "core/simd/vectors-inl.h"
HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

// Each row's two bytes come summed. It serves numbers and vectors alike.
template <class Sums, class Constant, class Halve>
HWY_INLINE Sums mean_of(Halving rounding, Sums upper, Sums lower, Constant constant, Halve halved) {
  const Sums one = constant(1);
  if (rounding == Halving::half_up_each_way) return halved(halved(upper + one) + halved(lower + one) + one);
  const Sums sum = upper + lower;
  return halved(halved(sum + one + (rounding == Halving::half_up ? one : halved(halved(sum)) & one)));
}

#if HWY_TARGET != HWY_SCALAR
// Channels are taken apart, so that two neighbours make one 16-bit lane.
template <int Depth>
HWY_INLINE void halve_vectors(Halving rounding, const std::uint8_t* upper, const std::uint8_t* lower,
                              std::uint8_t* to) {
  const hn::ScalableTag<std::uint8_t> bytes;
  const hn::ScalableTag<std::uint16_t> pairs;
  using Planes = std::array<hn::Vec<decltype(bytes)>, Depth>;
  const auto planes_at = [&](const std::uint8_t* from) HWY_ATTR {
    Planes p;
    if constexpr (Depth == 1) p[0] = hn::LoadU(bytes, from);
    if constexpr (Depth == 2) hn::LoadInterleaved2(bytes, from, p[0], p[1]);
    if constexpr (Depth == 3) hn::LoadInterleaved3(bytes, from, p[0], p[1], p[2]);
    if constexpr (Depth == 4) hn::LoadInterleaved4(bytes, from, p[0], p[1], p[2], p[3]);
    return p;
  };
  const auto constant = [&](int value) HWY_ATTR { return hn::Set(pairs, value); };
  const auto halved = [](auto sums) HWY_ATTR { return hn::ShiftRight<1>(sums); };
  const auto means_from = [&](Index first) HWY_ATTR __attribute__((always_inline)) {
    const auto summed = [&](auto plane) HWY_ATTR {
      return (hn::BitCast(pairs, plane) & constant(0xff)) + hn::ShiftRight<8>(hn::BitCast(pairs, plane));
    };
    Planes above = planes_at(upper + first);
    const Planes below = planes_at(lower + first);
#pragma GCC unroll 4
    for (int c = 0; c < Depth; ++c)
      above[c] = hn::BitCast(bytes, mean_of(rounding, summed(above[c]), summed(below[c]), constant, halved));
    return above;
  };
  Planes p = means_from(0);
  const Planes right = means_from(Depth * hn::Lanes(bytes));
#pragma GCC unroll 4
  for (int c = 0; c < Depth; ++c) p[c] = hn::ConcatEven(bytes, right[c], p[c]);
  if constexpr (Depth == 1) hn::StoreU(p[0], bytes, to);
  if constexpr (Depth == 2) hn::StoreInterleaved2(p[0], p[1], bytes, to);
  if constexpr (Depth == 3) hn::StoreInterleaved3(p[0], p[1], p[2], bytes, to);
  if constexpr (Depth == 4) hn::StoreInterleaved4(p[0], p[1], p[2], p[3], bytes, to);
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
      halve_vectors<Depth>(rounding, upper + 2 * at, lower + 2 * at, to + at);
    }
    return;
  }
#endif
  for (Index i = 0; i < width * Depth; ++i) {
    const Index at = 2 * i - i % Depth;
    to[i] = static_cast<std::uint8_t>(mean_of(
        rounding, upper[at] + upper[at + Depth], lower[at] + lower[at + Depth],
        [](int value) { return value; }, [](int sum) { return sum >> 1; }));
  }
}

void halving_kernel(const Separable& plan, Halving rounding, const Tensor& in, TensorBuilder& out,
                    Range rows) {
  const auto halve_one =
      std::array{halve_row<1>, halve_row<2>, halve_row<3>, halve_row<4>}[plan.in.depth - 1];
  for (Index row = rows.start; row < rows.stop; ++row) {
    const Index plane = row / plan.out.height;
    const Index y = row % plan.out.height;
    const std::uint8_t* upper = in.data<std::uint8_t>() + plan.in.flat({plane, 2 * y, 0, 0});
    halve_one(rounding, upper, upper + plan.in.width * plan.in.depth, plan.out.width,
              out.data<std::uint8_t>() + plan.out.flat({plane, y, 0, 0}));
  }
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
  constexpr Index kLeastWidth = 64;
  const auto half = [](const FixedPass& pass) { return std::ldexp(0.5, pass.weight_bits); };
  if (in != DType::uint8 || out != DType::uint8 || plan.in.depth > 4 || plan.out.width < kLeastWidth ||
      !takes_pairs(plan.across, half(plan.across_pass)) || !takes_pairs(plan.down, half(plan.down_pass)))
    return std::nullopt;
  if (plan.arithmetic == TapArithmetic::real) return Halving::half_to_even;
  // OpenCV's first pass keeps enough bits to lose none of a half.
  return plan.across_pass.most == FixedPass().most ? Halving::half_up_each_way : Halving::half_up;
}

void halve(const Separable& plan, Halving rounding, const Tensor& in, TensorBuilder& out,
           const Context& context) {
  context.for_chunks(plan.out.planes * plan.out.height, items_per_chunk(plan.out.width * plan.out.depth / 2),
                     [&](Range rows) {
                       HWY_DYNAMIC_DISPATCH(halving_kernel)(plan, rounding, in, out, rows);
                     });
}

}  // namespace fovea::simd
#endif
