#include "core/ops/resize/explain.h"

#include <fmt/format.h>

#include <cmath>

#include "core/offers/tap_text.h"
#include "core/ops/resize/resize_plan.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

struct StudiedResize {
  std::tuple<std::string, Specs, Arguments> key;
  ResizePlan plan;
  Separable readers;
};

// Pointing at elements, or following many through a chain, asks about one call again and again.
const StudiedResize& studied(const Call& call) {
  thread_local StudiedResize last;
  if (auto key = std::tuple(call.op->name, call.specs, call.arguments()); last.key != key) {
    ResizePlan plan = plan_resize(call);
    Separable readers = plan.sums.transposed();
    last = {std::move(key), std::move(plan), std::move(readers)};
  }
  return last;
}

// A gradient op sums `grad`, which is its last input.
int summed_input(const Call& call) { return static_cast<int>(call.inputs.size()) - 1; }

std::vector<Box> boxes_read(const Separable& sums, const PlaneStack::Cell& cell, const Dims& dims,
                            bool is_tokens) {
  const auto box = [&](Range rows, Range columns) {
    return Box{unflatten(dims, sums.in.flat({cell.plane, rows.start, columns.start, cell.channel})),
               Box::of_element(
                   unflatten(dims, sums.in.flat({cell.plane, rows.stop - 1, columns.stop - 1, cell.channel})))
                   .stop};
  };
  if (cell.y < 0) return {Box::of_element(unflatten(dims, sums.in.flat(cell)))};
  std::vector<Box> boxes;
  for (const Range rows : source_runs(sums.down.of(cell.y))) {
    // The rows of a grid of tokens lie one after the other.
    const Index step = is_tokens ? 1 : rows.size();
    for (Index y = rows.start; y < rows.stop; y += step) {
      for (const Range columns : source_runs(sums.across.of(cell.x)))
        boxes.push_back(box({y, y + step}, columns));
    }
  }
  return boxes;
}

bool has_tokens(const Signature& signature) {
  return signature.options<ResizeOptions>().layout == Layout::tokens;
}

// Where the inputs' centres are 0, 1 and so on.
double centred_position(const SamplingRule& rule, double position, Index output) {
  if (rule.kind == SamplingRule::Kind::covered) return (position + rule.end(output)) / 2 - 0.5;
  return rule.kind == SamplingRule::Kind::windowed || rule.counts_from_edge ? position - 0.5 : position;
}

std::string position_step(const char* axis, const SamplingRule& rule, double position, Index output,
                          Index source) {
  const std::string formula = fmt::format(fmt::runtime(rule.formula), fmt::arg("i", output),
                                          fmt::arg("n", rule.inputs), fmt::arg("m", rule.outputs));
  if (rule.kind == SamplingRule::Kind::covered)
    return fmt::format("{}: {}, which is {} to {}", axis, formula, step_number(position),
                       step_number(rule.end(output)));
  if (rule.kind != SamplingRule::Kind::nearest)
    return fmt::format("{} = {} = {}", axis, formula, step_number(centred_position(rule, position, output)));
  constexpr std::array kRoundings = {"rounded, with halves down,", "rounded, with halves up,", "rounded down",
                                     "rounded up"};
  return fmt::format("{} = {} = {}; {} and kept inside, {}", axis, formula, step_number(position),
                     kRoundings[static_cast<int>(rule.rounding)], source);
}

std::string kernel_step(const ResizePlan& plan) {
  const SamplingRule& rule = plan.across_rule;
  if (rule.kind == SamplingRule::Kind::covered) return "Each pixel weighs as much of it as is covered.";
  const std::string widening =
      std::max(rule.stretch, plan.down_rule.stretch) == 1
          ? "not widened"
          : fmt::format("widened {:.4g} times down and {:.4g} across", plan.down_rule.stretch, rule.stretch);
  return fmt::format("The kernel is {}, {}. Taps past the edge {}.", rule.filter.name(), widening,
                     rule.drops_outside ? "are dropped" : "repeat it");
}

std::string fixed_text(const FixedPass& pass, const std::string& terms) {
  const std::string sum = pass.tap_shift > 0 ? fmt::format("{}, each >> {},", terms, pass.tap_shift) : terms;
  return fmt::format("({}{}) >> {}", sum, pass.start > 0 ? fmt::format(" + {}", pass.start) : "", pass.shift);
}

Lines sum_steps(const Separable& sums, const Tensor& in, const PlaneStack::Cell& cell, const Scalar& result) {
  constexpr std::size_t kMostRows = 4;
  const bool is_fixed = sums.arithmetic == TapArithmetic::fixed;
  const auto pass_text = [&](const FixedPass& pass, const std::string& terms) {
    return is_fixed ? fixed_text(pass, terms) : terms;
  };
  Lines steps;
  if (is_fixed)
    steps.push_back(
        fmt::format("uint8 is summed in integers, with weights in 2^-{} across and 2^-{} down, and clamped.",
                    sums.across_pass.weight_bits, sums.down_pass.weight_bits));
  const std::span<const Tap> rows = sums.down.of(cell.y);
  for (const Tap& row : rows.first(std::min(rows.size(), kMostRows))) {
    const auto value_at = [&](Index x) {
      return operand(in, sums.in.flat({cell.plane, row.source, x, cell.channel}));
    };
    steps.push_back(fmt::format("row {}: {} = {}", row.source,
                                pass_text(sums.across_pass, terms_text(sums.across.of(cell.x), value_at)),
                                step_number(row_sum(sums, in, cell, row.source))));
  }
  if (rows.size() > kMostRows) steps.push_back(fmt::format("and {} more rows", rows.size() - kMostRows));
  const std::string terms = terms_text(rows, [&](Index y) { return row_sum(sums, in, cell, y); });
  steps.push_back(fmt::format("down: {} = {}", pass_text(sums.down_pass, terms),
                              is_fixed ? result.text() : step_number(column_sum(sums, in, cell))));
  if (!is_fixed && !is_floating(result.dtype())) steps.back() += ", rounded and clamped to " + result.text();
  return steps;
}

AxisSample axis_sample(const SamplingRule& rule, double position, Index output, std::span<const Tap> taps,
                       int weight_bits) {
  AxisSample sample = axis_sample_of(centred_position(rule, position, output), taps);
  for (double& weight : sample.weights) weight = std::ldexp(weight, -weight_bits);
  const double centre = sample.position;
  if (rule.kind == SamplingRule::Kind::covered) {
    const double half = (rule.end(output) - position) / 2;
    sample.reach = half + 0.5;
    sample.kernel = [=](double x) {
      return std::max(0.0, std::min(half, x - centre + 0.5) - std::max(-half, x - centre - 0.5)) / (2 * half);
    };
  } else if (rule.kind != SamplingRule::Kind::nearest) {
    sample.reach = rule.filter.radius * rule.stretch;
    sample.kernel = [filter = rule.filter, stretch = rule.stretch, centre](double x) {
      return filter((x - centre) / stretch) / stretch;
    };
  }
  return sample;
}

std::optional<Sample> resize_sample(const Call& call, const Dims& at) {
  const ResizePlan& plan = studied(call).plan;
  const Separable& sums = plan.sums;
  const PlaneStack::Cell cell = sums.out.cell(flat_index(call.output.shape.dims(), at));
  if (cell.y < 0) return std::nullopt;
  const ImageGeometry images = resized_images(call);
  return Sample{images.channels_first
                    ? Pixel{cell.plane / images.channels, 0, 0, cell.plane % images.channels}
                    : Pixel{cell.plane, 0, 0, cell.channel},
                axis_sample(plan.down_rule, plan.down_positions[cell.y], cell.y, sums.down.of(cell.y),
                            sums.down_pass.weight_bits),
                axis_sample(plan.across_rule, plan.across_positions[cell.x], cell.x, sums.across.of(cell.x),
                            sums.across_pass.weight_bits)};
}

std::array<std::vector<bool>, 2> resize_reads(const Call& call) {
  const auto read_along = [](const AxisTaps& axis) {
    std::vector<bool> read(axis.inputs);
    for (const Tap& tap : axis.taps) read[tap.source] = true;
    return read;
  };
  return {read_along(studied(call).plan.sums.down), read_along(studied(call).plan.sums.across)};
}

}  // namespace

Explanation explain_resize(const Call& call, const Dims& at, const Context& /*context*/) {
  const ResizePlan& plan = studied(call).plan;
  const Separable& sums = plan.sums;
  const Tensor& in = call.inputs.back();
  const std::string& name = call.op->inputs.back().name;
  const PlaneStack::Cell cell = sums.out.cell(flat_index(call.output.shape.dims(), at));
  Explanation explanation;
  for (const Box& box : boxes_read(sums, cell, in.dims(), has_tokens(call)))
    explanation.sources.push_back({summed_input(call), box});
  if (cell.y >= 0 && call.op->forward.empty()) {
    explanation.steps = {position_step("y", plan.down_rule, plan.down_positions[cell.y], cell.y,
                                       sums.down.of(cell.y)[0].source),
                         position_step("x", plan.across_rule, plan.across_positions[cell.x], cell.x,
                                       sums.across.of(cell.x)[0].source)};
  }
  if (const std::optional<Index> source = copied_source(sums, cell)) {
    explanation.value = in.dtype() == call.output.dtype
                            ? in.flat_at(*source)
                            : Scalar::rounded(call.output.dtype, operand(in, *source));
    explanation.origin = "copied from " + name + explanation.sources[0].box.text();
    if (cell.y < 0) explanation.steps = {"It is a token before the grid, and passes through."};
    return explanation;
  }
  const double total = column_sum(sums, in, cell);
  explanation.value =
      Scalar::rounded(call.output.dtype, sums.arithmetic == TapArithmetic::fixed
                                             ? fixed_result(sums.down_pass, static_cast<std::int32_t>(total))
                                             : total);
  explanation.origin =
      explanation.sources.empty()
          ? "since no output of resize reads that element"
          : fmt::format(
                "from {}×{} taps of {}{}", sums.down.of(cell.y).size(), sums.across.of(cell.x).size(), name,
                Box{explanation.sources.front().box.start, explanation.sources.back().box.stop}.text());
  explanation.steps.push_back(
      call.op->forward.empty()
          ? kernel_step(plan)
          : "Each output that read it adds its gradient, times the weight that it gave.");
  if (!explanation.sources.empty()) explanation.add(sum_steps(sums, in, cell, explanation.value));
  return explanation;
}

std::vector<Box> resize_feeds(const Call& call, int input, const Dims& at) {
  if (input != summed_input(call)) return {};
  const Separable& readers = studied(call).readers;
  return boxes_read(readers, readers.out.cell(flat_index(call.inputs[input].dims(), at)),
                    call.output.shape.dims(), has_tokens(call));
}

TapsOffer resize_taps_offer() {
  return {[](const Signature& signature) {
            return has_tokens(signature) ? std::nullopt : std::optional(resized_images(signature));
          },
          resize_sample, resize_reads};
}

}  // namespace fovea
