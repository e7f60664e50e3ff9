#include "core/ops/resize/resize_plan.h"

#include <algorithm>
#include <cmath>

#include "core/op/op.h"
#include "core/ops/resize/conventions.h"

namespace fovea {
namespace {

constexpr int kPillowBits = 22;
constexpr int kOpenCvBits = 11;

bool is_nearest(const ResizeOptions& options) {
  return options.method == ResizeMethod::nearest || options.method == ResizeMethod::nearest_exact;
}

// The most fraction bits with which the largest weight fits an int16.
int torch_weight_bits(const AxisTaps& axis) {
  const double largest = std::ranges::max(axis.taps, {}, &Tap::weight).weight;
  int bits = 0;
  while (bits < kPillowBits && std::floor(0.5 + std::ldexp(largest, bits + 1)) < 0x1p15) ++bits;
  return bits;
}

FixedPass round_weights(AxisTaps& axis, int bits) {
  const double unit = std::ldexp(1.0, bits);
  for (Tap& tap : axis.taps)
    tap.weight = static_cast<std::int32_t>(tap.weight * unit + (tap.weight < 0 ? -0.5 : 0.5));
  return FixedPass::rounding(bits);
}

// OpenCV drops low bits from each of its two rows apart, even where both are the edge row.
AxisTaps opencv_row_taps(Index inputs, const std::vector<double>& positions) {
  AxisTaps rows{inputs};
  rows.taps.reserve(2 * positions.size());
  rows.starts.reserve(positions.size() + 1);
  for (const double at : positions) {
    const auto first = static_cast<Index>(std::floor(at));
    const auto part = static_cast<float>(at - std::floor(at));
    for (const auto& [source, share] : {std::pair(first, 1 - part), std::pair(first + 1, part)}) {
      if (const double weight = std::rint(share * (1 << kOpenCvBits)); weight != 0)
        rows.taps.push_back({std::clamp<Index>(source, 0, inputs - 1), weight});
    }
    rows.starts.push_back(std::ssize(rows.taps));
  }
  return rows;
}

void use_fixed_point(const ResizeOptions& options, ResizePlan& plan) {
  Separable& sums = plan.sums;
  const bool is_torch = options.convention == ResizeConvention::torch;
  if (options.convention == ResizeConvention::opencv) {
    if (plan.down_rule.kind != SamplingRule::Kind::filtered ||
        plan.down_rule.filter.shape != Filter::Shape::triangle)
      return;
    for (Tap& tap : sums.across.taps) tap.weight = std::rint(tap.weight * (1 << kOpenCvBits));
    sums.down = opencv_row_taps(sums.in.height, plan.down_positions);
    sums.across_pass = {
        .weight_bits = kOpenCvBits, .shift = 4, .most = std::numeric_limits<std::int16_t>::max()};
    sums.down_pass = {.weight_bits = kOpenCvBits, .tap_shift = 16, .start = 2, .shift = 2};
  } else {
    if (is_torch && options.method == ResizeMethod::area) return;
    sums.across_pass = round_weights(sums.across, is_torch ? torch_weight_bits(sums.across) : kPillowBits);
    sums.down_pass = round_weights(sums.down, is_torch ? torch_weight_bits(sums.down) : kPillowBits);
  }
  sums.arithmetic = TapArithmetic::fixed;
}

}  // namespace

ImageGeometry resized_images(const Signature& signature, Index* prefix) {
  const auto& options = signature.options<ResizeOptions>();
  const Shape& shape = signature.spec(0).shape;
  if (options.layout != Layout::tokens) return image_geometry(shape, options.layout.value());
  const auto [height, width] = options.grid.value();
  if (prefix) *prefix = shape[shape.rank() - 2] - height * width;
  return {shape.rank() == 3 ? shape[0] : 1, height, width, shape[shape.rank() - 1]};
}

DType resized_type(const ResizeOptions& options, DType input) {
  const bool keeps_uint8 = options.convention == ResizeConvention::pillow ||
                           options.convention == ResizeConvention::opencv ||
                           options.convention == ResizeConvention::torch;
  return is_nearest(options) || (input == DType::uint8 && keeps_uint8) ? input : calculated_type(input);
}

ResizePlan plan_resize(const Signature& signature, const Context& context) {
  const auto& options = signature.options<ResizeOptions>();
  const auto [height, width] = options.size;
  Index prefix = 0;
  const ImageGeometry in = resized_images(signature, &prefix);
  const bool both_shrink = height <= in.height && width <= in.width;
  const bool is_uint8 = signature.output.dtype == DType::uint8;
  ResizePlan plan{.down_rule = sampling_rule(options, {in.height, height, both_shrink, is_uint8}),
                  .across_rule = sampling_rule(options, {in.width, width, both_shrink, is_uint8})};
  const Index planes = in.images * (in.channels_first ? in.channels : 1);
  plan.sums = {{planes, in.height, in.width, in.x_stride(), prefix},
               {planes, height, width, in.x_stride(), prefix},
               taps_of(plan.across_rule, plan.across_positions, context),
               taps_of(plan.down_rule, plan.down_positions, context)};
  if (!signature.op->forward.empty()) {
    plan.sums = plan.sums.transposed();
  } else if (is_nearest(options)) {
    plan.sums.arithmetic = TapArithmetic::copy;
  } else if (is_uint8) {
    use_fixed_point(options, plan);
  }
  return plan;
}

}  // namespace fovea
