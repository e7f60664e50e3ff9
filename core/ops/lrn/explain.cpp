#include "core/ops/lrn/explain.h"

#include <fmt/core.h>

#include "core/offers/profile.h"
#include "core/ops/lrn/kernels.h"
#include "core/tensor/layout.h"

namespace fovea {
namespace {

Box channel_box(const Dims& dims, const ImageGeometry& geometry, Pixel pixel, Range channels) {
  return pixel_box(dims, geometry, {pixel.image, pixel.y, pixel.x, channels.start},
                   {pixel.image, pixel.y, pixel.x, channels.stop - 1});
}

// The gradient at a channel reads s at each of its holders, and so x throughout their windows.
Range gradient_reach(const LrnRule& rule, Index channel) {
  const Index reach = rule.before + rule.after;
  return Range{channel - reach, channel + reach + 1}.cut_to(rule.channels);
}

Lines base_steps(const LrnRule& rule, const LrnPixel& values, Index c) {
  const Range window = rule.window(c);
  return {
      fmt::format("Σ x² over channels {} to {} = {} = {}", window.start, window.stop - 1,
                  sum_text(window.size(),
                           [&](Index i) { return step_number(std::abs(values.x[window.start + i])) + "²"; }),
                  step_number(values.sum_of_squares[c])),
      fmt::format("s = bias + a·Σ x² = {} + {}·{} = {}", step_number(rule.bias), step_number(rule.a),
                  step_number(values.sum_of_squares[c]), step_number(values.s[c]))};
}

}  // namespace

Explanation explain_lrn(const Call& call, const Dims& at, const Context& /*context*/) {
  const LrnProblem problem(call);
  const LrnRule& rule = problem.rule;
  const Index flat = flat_index(call.output.shape.dims(), at);
  const Pixel pixel = problem.geometry.pixel(flat);
  const Index c = pixel.channel;
  const LrnPixel values(problem, problem.channels_at(flat));
  Explanation explanation{.value = Scalar::rounded(call.output.dtype, values.result[c]),
                          .steps = base_steps(rule, values, c)};
  const auto add_source = [&](int input, Range channels) {
    if (call.inputs[input])
      explanation.sources.push_back(
          {input, channel_box(call.inputs[input].dims(), problem.geometry, pixel, channels)});
  };
  const std::string power = fmt::format("{}^{}", step_number(values.s[c]), step_number(-rule.beta));
  if (!problem.grad) {
    add_source(0, rule.window(c));
    explanation.origin = "normalised over input" + explanation.sources[0].box.text();
    explanation.add({fmt::format("y = x·s^−beta = {}·{} = {}", step_number(values.x[c]), power,
                                 step_number(values.result[c]))});
    return explanation;
  }
  const Range holders = rule.holders(c);
  add_source(kLrnGrad, holders);
  add_source(kLrnInput, gradient_reach(rule, c));
  add_source(kLrnOutput, holders);
  explanation.origin =
      fmt::format("from the {} window{} on channel {}", holders.size(), holders.size() == 1 ? "" : "s", c);
  const auto pull_term = [&](Index i) {
    return step_number(values.g[holders.start + i] * values.y[holders.start + i] /
                       values.s[holders.start + i]);
  };
  explanation.add({fmt::format("Σ g·y/s over channels {} to {} = {} = {}", holders.start, holders.stop - 1,
                               sum_text(holders.size(), pull_term), step_number(values.pull[c])),
                   "dx = g·s^−beta − 2·a·beta·x·Σ g·y/s",
                   fmt::format("   = {}·{} − 2·{}·{}·{}·{} = {}", step_number(values.g[c]), power,
                               step_number(rule.a), step_number(rule.beta), step_number(values.x[c]),
                               step_number(values.pull[c]), step_number(values.result[c]))});
  return explanation;
}

std::vector<Box> lrn_feeds(const Call& call, int input, const Dims& at) {
  const LrnProblem problem(call);
  const Pixel pixel = problem.geometry.pixel(flat_index(call.inputs[input].dims(), at));
  Range channels = problem.rule.holders(pixel.channel);
  if (problem.grad) {
    channels =
        input == kLrnInput ? gradient_reach(problem.rule, pixel.channel) : problem.rule.window(pixel.channel);
  }
  return {channel_box(call.output.shape.dims(), problem.geometry, pixel, channels)};
}

Profile lrn_profile(const Call& call, const Tensor& output, const Dims& at) {
  const LrnProblem problem(call);
  const Index flat = flat_index(output.dims(), at);
  const Index c = problem.geometry.pixel(flat).channel;
  return profile_along(problem.x, output, problem.channels_at(flat), c,
                       problem.grad ? gradient_reach(problem.rule, c) : problem.rule.window(c), "channel");
}

}  // namespace fovea
