#include <fmt/core.h>

#include <numbers>

#include <cmath>
#include "core/base/error.h"
#include "core/offers/density.h"
#include "core/offers/python_code.h"
#include "core/op/draw_steps.h"
#include "core/op/run.h"
#include "core/ops/random/descriptors.h"
#include "core/ops/random/distribution.h"
#include "core/ops/random/fill_code.h"
#include "core/ops/random/generator_fills.h"
#include "core/ops/random/generator_params.h"
#include "core/ops/random/generators_simd.h"
#include "core/ops/random/random.h"
#include "core/ops/random/variations.h"
#include "core/simd/draws.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

Stream stream_of(const Call& call) {
  const auto& seed = call.options<RandomOptions>().seed;
  return make_stream(seed[0], seed[1]);
}

template <class Real>
void fill_by_formula(Distribution distribution, const Stream& stream, Range range, TensorBuilder& out) {
  std::vector<Real> values(range.size() + kPerBlock<Real>);
  for (Index i = 0; i < range.size(); i += kPerBlock<Real>) {
    draw_group(distribution, stream, (range.start + i) / kPerBlock<Real>, out.dtype() == DType::float16,
               &values[i]);
  }
  write_values(out, {range.start, range.size()}, values.data());
}

// Nothing for TensorFlow's.
std::optional<DrawPlan> other_generator(Distribution distribution, const Call& call) {
  const DrawPlan plan = draw_plan(call, distribution == Distribution::normal);
  return plan.generator == Generator::tf ? std::nullopt : std::optional(plan);
}

void fill_reference(Distribution distribution, const Call& call, TensorBuilder& out, const Context& context) {
  if (const std::optional<DrawPlan> plan = other_generator(distribution, call))
    return draw_one_by_one(*plan, out, context);
  const Stream stream = stream_of(call);
  const auto fill = out.dtype() == DType::float64 ? fill_by_formula<double> : fill_by_formula<float>;
  context.for_chunks(out.size(), kChunkElements,
                     [&](Range chunk) { fill(distribution, stream, chunk, out); });
}

void draw_truncated(const Stream& stream, Range range, float* out) {
  const Index whole_groups = range.size() / 4;
  simd::draw_truncated_groups(stream, range.start / 4, whole_groups, out);
  if (range.size() % 4 == 0) return;
  std::array<float, 4> last{};
  simd::draw_truncated_groups(stream, range.start / 4 + whole_groups, 1, last.data());
  std::copy_n(last.data(), range.size() % 4, out + 4 * whole_groups);
}

// Nine in ten pairs are kept as they are first drawn. The formula decides any that comes near the bound.
void draw_truncated(const Stream& stream, Range range, double* out) {
  const Index first = range.start / 2;
  const Index pairs = range.size() / 2;
  simd::draw_spaced_doubles(stream, first * kBlocksPerGroup<double>, kBlocksPerGroup<double>, pairs, out);
  simd::pair_into_normals(out, pairs);
  for (Index i = 0; i < pairs; ++i) {
    if (std::max(std::abs(out[2 * i]), std::abs(out[2 * i + 1])) > kTruncationBound - 1e-9)
      truncated_group(stream, first + i, out + 2 * i);
  }
  if (range.size() % 2 == 0) return;
  std::array<double, 2> last{};
  truncated_group(stream, first + pairs, last.data());
  out[2 * pairs] = last[0];
}

void draw_doubles(Distribution distribution, const Stream& stream, Range range, double* out) {
  if (distribution == Distribution::truncated_normal) return draw_truncated(stream, range, out);
  simd::draw_uniform_doubles(stream, range.start, range.size(), out);
  if (distribution == Distribution::uniform) return;
  simd::pair_into_normals(out, range.size() / 2);
  if (range.size() % 2 == 1) out[range.size() - 1] = normal_at<double>(stream, range.stop - 1);
}

void fill_cpu(Distribution distribution, const Call& call, TensorBuilder& out, const Context& context) {
  if (const std::optional<DrawPlan> plan = other_generator(distribution, call))
    return draw_in_bulk(*plan, out, context);
  const bool wide = out.dtype() == DType::float64;
  const Stream stream = stream_of(call);
  const simd::Draw uniform = out.dtype() == DType::float16 ? simd::Draw::uniform_half : simd::Draw::uniform;
  context.for_chunks(out.size(), kChunkElements, [&](Range chunk) {
    if (wide) return draw_doubles(distribution, stream, chunk, out.data<double>() + chunk.start);
    FloatTarget target(out, {chunk.start, chunk.size()});
    if (distribution == Distribution::truncated_normal) {
      draw_truncated(stream, chunk, target.data());
    } else {
      simd::draw_floats(distribution == Distribution::normal ? simd::Draw::normal : uniform, stream,
                        chunk.start, chunk.size(), target.data());
    }
    target.commit();
  });
}

template <class Real>
Explanation explain_fill(Distribution distribution, const Call& call, const Dims& at) {
  const auto& options = call.options<RandomOptions>();
  const Stream stream = stream_of(call);
  const Index element = flat_index(options.shape, at);
  std::array<Real, kPerBlock<Real>> group{};
  draw_group(distribution, stream, element / kPerBlock<Real>, options.dtype == DType::float16, group.data());
  Explanation explanation{.value = Scalar::rounded(options.dtype, group[element % kPerBlock<Real>]),
                          .origin = fmt::format("draw number {} of the Philox4x32-10 stream", element),
                          .steps = {seed_step(options.seed)}};
  switch (distribution) {
    case Distribution::uniform: explanation.add(uniform_steps(stream, element, options.dtype)); break;
    case Distribution::normal: explanation.add(normal_steps<Real>(stream, element)); break;
    case Distribution::truncated_normal: explanation.add(truncated_steps<Real>(stream, element)); break;
  }
  return explanation;
}

double normal_density(double x) { return std::exp(-x * x / 2) / std::sqrt(kTwoPi); }

Density density_of(Distribution distribution) {
  if (distribution == Distribution::uniform) {
    return {[](double x) { return x >= 0 && x <= 1 ? 1.0 : 0.0; }, 0.5, std::sqrt(1.0 / 12), 0, 1};
  }
  if (distribution == Distribution::normal) return {normal_density, 0, 1, -4, 4};
  const double kept = std::erf(kTruncationBound / std::numbers::sqrt2);
  return {[kept](double x) { return std::abs(x) <= kTruncationBound ? normal_density(x) / kept : 0.0; }, 0,
          std::sqrt(1 - 2 * kTruncationBound * normal_density(kTruncationBound) / kept), -2.5, 2.5};
}

Spec fill_shape(Distribution distribution, Signature& signature) {
  auto& options = signature.options<RandomOptions>();
  if (distribution == Distribution::truncated_normal && options.generator != Generator::tf)
    refuse("generator", "got {}; the truncated normal has only tf", name_of(options.generator));
  settle_generator(options);
  return {options.dtype, Shape(options.shape)};
}

Op fill_op(Distribution distribution, std::string name) {
  return {.name = std::move(name),
          .family = "random",
          .example = "--shape=3,4 --seed=1,2",
          .params = {bind_param(&RandomOptions::shape, {.name = "shape",
                                                        .kind = ParamKind::dims,
                                                        .help = "The output's shape.",
                                                        .required = true,
                                                        .may_be_unknown = true,
                                                        .min = 0}),
                     fill_seed_param(distribution != Distribution::truncated_normal),
                     bind_param(&RandomOptions::dtype,
                                dtype_param("dtype", {DType::float16, DType::float32, DType::float64}))},
          .default_options = RandomOptions{},
          .shape_rule = std::bind_front(fill_shape, distribution),
          .sized_by = "shape",
          .reference = std::bind_front(fill_reference, distribution),
          .cpu = std::bind_front(fill_cpu, distribution),
          .tolerance = {0, distribution == Distribution::uniform ? 0 : 4e-6},
          .explain =
              [distribution](const Call& call, const Dims& at, const Context& context) {
                if (const std::optional<DrawPlan> plan = other_generator(distribution, call))
                  return explain_draw(*plan, flat_index(call.output.shape.dims(), at), context);
                return call.output.dtype == DType::float64 ? explain_fill<double>(distribution, call, at)
                                                           : explain_fill<float>(distribution, call, at);
              },
          .starting_arguments =
              [](const Spec&) {
                return Arguments{{"shape", "128,128"}};
              },
          .offers = {fill_code(distribution), identify_fill(distribution),
                     DensityOffer{[distribution](const Signature&) { return density_of(distribution); }}}};
}

Op with_generators(Op op) {
  for (const Param& param : generator_params()) op.params.push_back(param);
  op.follow_change = follow_generator;
  op.offers.emplace_back(generators_offer());
  return op;
}

}  // namespace

Op describe_stateless_random_uniform() {
  Op op = with_generators(fill_op(Distribution::uniform, "stateless_random_uniform"));
  op.summary = "Draws uniform numbers in [0, 1), bit for bit as TensorFlow, PyTorch, NumPy or JAX does.";
  op.definition =
      "With `tf`, "
      "float32 takes the low 23 bits of one Philox word and float16 the low 10. float64 takes the low 20 "
      "bits of "
      "one word above all 32 of the next. The output is shaped as `shape`.";
  return op;
}

Op describe_stateless_random_normal() {
  Op op = with_generators(fill_op(Distribution::normal, "stateless_random_normal"));
  op.summary = "Draws standard normal numbers, as TensorFlow, PyTorch, NumPy or JAX does.";
  op.special_tolerance = [](const Signature& signature) {
    const bool is_tf = signature.options<RandomOptions>().generator == Generator::tf;
    return is_tf ? std::nullopt : std::optional(scaled_tolerance({1e-6, 3e-6}, signature.output.dtype));
  };
  op.definition =
      "With `tf`, consecutive uniforms `a` and `b` give `r·sin(t)` and then `r·cos(t)`, with `r = "
      "sqrt(-2·ln(max(a, "
      "1e-7)))` "
      "and `t = 2π·b`. float16 rounds the float32 result. The output is shaped as `shape`.";
  return op;
}

Op describe_stateless_truncated_normal() {
  Op op = fill_op(Distribution::truncated_normal, "stateless_truncated_normal");
  op.summary = "Draws standard normal numbers and keeps those within two deviations.";
  op.definition =
      "Group `k` of four outputs draws normals from block `256·k` on, and keeps those with magnitude below "
      "2. "
      "float64 has groups of two, from block `128·k`. The output is shaped as `shape`.";
  return op;
}

std::vector<Op> random_ops() {
  return {describe_stateless_random_uniform(), describe_stateless_random_normal(),
          describe_stateless_truncated_normal(), describe_stateless_multinomial()};
}

Tensor stateless_random_uniform(const RandomOptions& options, const Context& context) {
  return run_with_options<describe_stateless_random_uniform>({}, options, context);
}

Tensor stateless_random_normal(const RandomOptions& options, const Context& context) {
  return run_with_options<describe_stateless_random_normal>({}, options, context);
}

Tensor stateless_truncated_normal(const RandomOptions& options, const Context& context) {
  return run_with_options<describe_stateless_truncated_normal>({}, options, context);
}

}  // namespace fovea
