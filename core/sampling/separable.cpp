#include "core/sampling/separable.h"

#include <cstring>

#include "core/element/rounding.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

template <class ValueAt>
double pass_total(const Separable& plan, const AxisTaps& axis, const FixedPass& pass, Index output,
                  ValueAt value_at) {
  const Range taps{axis.starts[output], axis.starts[output + 1]};
  const auto tap_at = [&](Index i) { return axis.taps[i]; };
  if (plan.arithmetic != TapArithmetic::fixed) return weighted_sum<double>(taps, tap_at, value_at);
  return fixed_total(pass, taps, tap_at,
                     [&](Index source) { return static_cast<std::int32_t>(value_at(source)); });
}

double pass_result(const Separable& plan, const FixedPass& pass, double total) {
  return plan.arithmetic == TapArithmetic::fixed ? fixed_result(pass, static_cast<std::int32_t>(total))
                                                 : total;
}

}  // namespace

bool Separable::suits_float32(DType result) const {
  // The error of a sum grows with its length. An integer result is rounded alike on every backend only if
  // the sums are the very same.
  constexpr Index kMostTaps = 128;
  return is_floating(result) && result != DType::float64 &&
         std::max(across.widest(), down.widest()) <= kMostTaps;
}

double row_sum(const Separable& plan, const Tensor& in, const PlaneStack::Cell& out, Index row) {
  const auto value_at = [&](Index x) { return operand(in, plan.in.flat({out.plane, row, x, out.channel})); };
  return pass_result(plan, plan.across_pass,
                     pass_total(plan, plan.across, plan.across_pass, out.x, value_at));
}

double column_sum(const Separable& plan, const Tensor& in, const PlaneStack::Cell& out) {
  return pass_total(plan, plan.down, plan.down_pass, out.y,
                    [&](Index y) { return row_sum(plan, in, out, y); });
}

std::uint8_t rounded_byte(const Separable& plan, const Tensor& in, Index flat) {
  const PlaneStack::Cell out = plan.out.cell(flat);
  const std::uint8_t* plane = in.data<std::uint8_t>() + plan.in.flat({out.plane, 0, 0, out.channel});
  return round_to_integer<std::uint8_t>(pass_total(plan, plan.down, {}, out.y, [&](Index y) {
    return pass_total(plan, plan.across, {}, out.x,
                      [&](Index x) { return plane[(y * plan.in.width + x) * plan.in.depth]; });
  }));
}

std::optional<Index> copied_source(const Separable& plan, const PlaneStack::Cell& out) {
  if (out.y < 0) return plan.in.flat(out);
  if (plan.arithmetic != TapArithmetic::copy) return std::nullopt;
  return plan.in.flat({out.plane, plan.down.taps[out.y].source, plan.across.taps[out.x].source, out.channel});
}

void resample_plainly(const Separable& plan, const Tensor& in, TensorBuilder& out, const Context& context) {
  context.for_chunks(
      out.size(), items_per_chunk(plan.across.widest() * plan.down.widest()), [&](Range chunk) {
        for (Index flat = chunk.start; flat < chunk.stop; ++flat) {
          const PlaneStack::Cell cell = plan.out.cell(flat);
          const std::optional<Index> source = copied_source(plan, cell);
          if (source && in.dtype() == out.dtype()) {
            std::memcpy(out.bytes(flat), in.bytes(*source), size_of(in.dtype()));
          } else {
            write_value(out, flat,
                        source ? operand(in, *source)
                               : pass_result(plan, plan.down_pass, column_sum(plan, in, cell)));
          }
        }
      });
}

}  // namespace fovea
