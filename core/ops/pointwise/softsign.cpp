#include <fmt/core.h>

#include "core/offers/identification.h"
#include "core/offers/profile.h"
#include "core/offers/python_code.h"
#include "core/op/run.h"
#include "core/ops/pointwise/descriptors.h"
#include "core/ops/pointwise/pointwise.h"
#include "core/ops/pointwise/pointwise_math.h"
#include "core/simd/arrays.h"

// Both ops have `features` as their last input; the gradient has `gradients` before it.
namespace fovea {
namespace {

bool has_gradients(const Signature& signature) { return signature.specs.size() == 2; }

double softsign_result(const Call& call, Index flat) {
  const double x = operand(call.inputs.back(), flat);
  return has_gradients(call) ? softsign_grad_of(operand(call.inputs[0], flat), x) : softsign_of(x);
}

Spec softsign_shape(Signature& signature) {
  const Spec& first = signature.spec(0);
  const Spec& features = signature.specs.back().value();
  return {widest_type(first.dtype, features.dtype),
          features.shape.merge_with(first.shape, "features", "gradients"),
          features.axes == ImageAxes::image_file ? ImageAxes::channels_last : features.axes};
}

void softsign_reference(const Call& call, TensorBuilder& out, const Context& context) {
  context.for_chunks(out.size(), kChunkElements, [&](Range chunk) {
    for (Index i = chunk.start; i < chunk.stop; ++i) write_value(out, i, softsign_result(call, i));
  });
}

template <class Real>
void softsign_by_vectors(const Call& call, TensorBuilder& out, const Context& context) {
  const bool in_place = out.dtype() == dtype_of<Real>();
  const simd::Stores stores =
      in_place ? simd::stores_for(out.size() * size_of(out.dtype())) : simd::Stores::cached;
  context.for_chunks(out.size(), kChunkElements, [&](Range chunk) {
    Scratch<Real> features;
    Scratch<Real> gradients;
    for_pieces(chunk, in_place ? kChunkElements : kConvertedAtOnce, [&](Run run) {
      ValueTarget<Real> target(out, run);
      simd::softsign(has_gradients(call) ? floats_of(call.inputs[0], run, gradients) : nullptr,
                     floats_of(call.inputs.back(), run, features), run.count, target.data(), stores);
      target.commit();
    });
  });
}

void softsign_cpu(const Call& call, TensorBuilder& out, const Context& context) {
  (out.dtype() == DType::float64 ? softsign_by_vectors<double> : softsign_by_vectors<float>)(call, out,
                                                                                             context);
}

Explanation explain_softsign(const Call& call, const Dims& at, const Context& /*context*/) {
  const Index flat = flat_index(call.output.shape.dims(), at);
  const double x = operand(call.inputs.back(), flat);
  const double result = softsign_result(call, flat);
  Explanation explanation{.value = Scalar::rounded(call.output.dtype, result),
                          .origin = "from features" + index_text(at),
                          .sources = {{0, Box::of_element(at)}}};
  if (has_gradients(call)) explanation.sources.push_back({1, Box::of_element(at)});
  explanation.steps = {fmt::format(fmt::runtime(has_gradients(call) ? "g / (1 + |x|)² = {} / (1 + {})² = {}"
                                                                    : "x / (1 + |x|) = {} / (1 + {}) = {}"),
                                   step_number(operand(call.inputs[0], flat)), step_number(std::abs(x)),
                                   step_number(result))};
  return explanation;
}

PythonCode softsign_python(const Signature& signature, Framework framework) {
  const PythonCode code{.lines = {framework == Framework::tensorflow ? "output = tf.nn.softsign(features)"
                                                                     : "output = F.softsign(features)"},
                        .works_in = working_type(signature)};
  return has_gradients(signature) ? python_gradient(framework, code, "features", "gradients") : code;
}

Profile softsign_profile(const Call& call, const Tensor& output, const Dims& at) {
  int axis = output.rank() - 1;
  while (axis > 0 && output.dims()[axis] == 1) --axis;
  const Index picked = axis < 0 ? 0 : at[axis];
  const Run row{flat_index(output.dims(), at) - picked, axis < 0 ? 1 : output.dims()[axis]};
  return profile_along(call.inputs.back(), output, row, picked, {picked, picked + 1},
                       fmt::format("axis {}", std::max(axis, 0)));
}

Curve softsign_curve(const Call& call, const Dims& at) {
  const double x = operand(call.inputs.back(), flat_index(call.output.shape.dims(), at));
  if (has_gradients(call)) return {[](double v) { return softsign_grad_of(1.0, v); }, x, "1 / (1 + |x|)²"};
  return {softsign_of<double>, x, "x / (1 + |x|)"};
}

Op softsign_op(std::string name, std::string summary) {
  return {.name = std::move(name),
          .family = "normalisation",
          .summary = std::move(summary),
          .inputs = {{"features", "Any tensor."}},
          .shape_rule = softsign_shape,
          .reference = softsign_reference,
          .cpu = softsign_cpu,
          .tolerance = {1e-6, 1e-37},
          .explain = explain_softsign,
          .feeds = [](const Call&, int, const Dims& at) { return std::vector{Box::of_element(at)}; },
          .trial_data = {PatternKind::random, {4, 10}},
          .offers = {PythonOffer{softsign_python}, ProfileOffer{softsign_profile, softsign_curve}}};
}

}  // namespace

Op describe_softsign() {
  Op op = softsign_op("softsign", "Squashes each value into (-1, 1).");
  op.definition =
      "`x / (1 + abs(x))` for each element. An infinite `x` gives NaN, as it does in the frameworks.";
  op.example = "--features='[-3,0,0.5]'";
  op.offers.emplace_back(Identification{.candidates = [](const Clues&) { return std::vector<Candidate>(1); },
                                        .summary = [](const Call&) { return "softsign, x / (1 + |x|)"; },
                                        .telling_input = "values of both signs, some far from 0"});
  return op;
}

Op describe_softsign_grad() {
  Op op = softsign_op("softsign_grad", "The gradient of softsign for its features.");
  op.definition = "`g / (1 + abs(x))²` for each element. The inputs' shapes must agree.";
  op.example = "--gradients='[1,1,1]' --features='[-3,0,0.5]'";
  op.inputs.insert(op.inputs.begin(),
                   {"gradients", "g, the gradient of softsign's output.", InputKind::gradient});
  op.forward = "softsign";
  op.wrt = {"features"};
  return op;
}

std::vector<Op> pointwise_ops() {
  return {describe_softsign(), describe_softsign_grad(), describe_l2_loss()};
}

Tensor softsign(const Tensor& features, const Context& context) {
  return run_with_options<describe_softsign>({features}, {}, context);
}

Tensor softsign_grad(const Tensor& gradients, const Tensor& features, const Context& context) {
  return run_with_options<describe_softsign_grad>({gradients, features}, {}, context);
}

}  // namespace fovea
