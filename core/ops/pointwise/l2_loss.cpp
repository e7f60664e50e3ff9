#include <fmt/core.h>

#include <cmath>
#include "core/base/accurate_sum.h"
#include "core/offers/identification.h"
#include "core/offers/profile.h"
#include "core/offers/python_code.h"
#include "core/op/run.h"
#include "core/ops/pointwise/descriptors.h"
#include "core/ops/pointwise/pointwise.h"
#include "core/ops/pointwise/pointwise_math.h"
#include "core/simd/arrays.h"

namespace fovea {
namespace {

double sum_by_chunks(const Tensor& t, const Context& context, const std::function<double(Range)>& sum_of) {
  // Long chunks let the reads run ahead.
  const Index grain = t.size() > 64 * kChunkElements ? 8 * kChunkElements : kChunkElements;
  std::vector<double> parts(ceil_div(t.size(), grain));
  context.for_chunks(t.size(), grain, [&](Range chunk) { parts[chunk.start / grain] = sum_of(chunk); });
  AccurateSum total;
  for (const double part : parts) total.add(part);
  return total.value();
}

double loss_in_float64(const Tensor& t, const Context& context) {
  return sum_by_chunks(t, context, [&](Range chunk) {
    AccurateSum sum;
    for (Index i = chunk.start; i < chunk.stop; ++i) sum.add(half_square(operand(t, i)));
    return sum.value();
  });
}

template <class Real>
double loss_of_chunk(const Tensor& t, Range chunk) {
  Scratch<Real> scratch;
  double sum = 0;
  for_pieces(chunk, t.dtype() == dtype_of<Real>() ? chunk.size() : kConvertedAtOnce,
             [&](Run run) { sum += simd::sum_of_half_squares(floats_of(t, run, scratch), run.count); });
  return sum;
}

double loss_by_vectors(const Tensor& t, const Context& context) {
  return sum_by_chunks(
      t, context,
      std::bind_front(t.dtype() == DType::float64 ? loss_of_chunk<double> : loss_of_chunk<float>,
                      std::cref(t)));
}

Explanation explain_l2_loss(const Call& call, const Dims& /*at*/, const Context& context) {
  const Tensor& t = call.inputs[0];
  const double loss = loss_in_float64(t, context);
  const std::string squares =
      sum_text(t.size(), [&](Index i) { return step_number(std::abs(operand(t, i))) + "²"; });
  Explanation explanation{.value = Scalar::rounded(call.output.dtype, loss),
                          .origin = fmt::format("from all {} elements of t", t.size()),
                          .steps = {fmt::format("Σ t² / 2 = ({}) / 2 = {}", squares, step_number(loss))}};
  if (t.size() > 0) explanation.sources = {{0, Box::of_all(t.dims())}};
  return explanation;
}

Lines note_l2_relatives(const Clues& clues) {
  if (clues.observed.size() != 1) return {};
  const double squares = 2 * loss_by_vectors(clues.inputs[0], clues.context);
  const auto is = [&, reach = size_of(clues.observed.dtype()) == 2 ? 8e-3 : 2e-5](double value) {
    return std::abs(operand(clues.observed, 0) - value) < reach * value;
  };
  if (is(squares)) return {"It is the sum of squares without the half: twice l2_loss."};
  if (is(std::sqrt(squares))) return {"It is the L2 norm: the square root of twice l2_loss."};
  if (is(squares / static_cast<double>(clues.inputs[0].size())))
    return {"It is the mean of the squares: twice l2_loss, over the element count."};
  return {};
}

PythonCode l2_loss_python(const Signature& signature, Framework framework) {
  return {.lines = {framework == Framework::tensorflow ? "output = tf.nn.l2_loss(t)"
                                                       : "output = t.square().sum() / 2"},
          .works_in = working_type(signature)};
}

Profile l2_loss_profile(const Call& call, const Tensor& /*output*/, const Dims& /*at*/) {
  const Tensor& t = call.inputs[0];
  Profile profile = profile_along(t, t, {0, t.size()}, -1, {0, t.size()}, "element");
  profile.output_name = "t² / 2";
  for (double& value : profile.output) value = half_square(value);
  return profile;
}

}  // namespace

Op describe_l2_loss() {
  return {
      .name = "l2_loss",
      .family = "normalisation",
      .summary = "Half the sum of squares.",
      .definition =
          "`Σ t² / 2`, as a scalar. Its totals are kept in float64, so float32 stays within 1e-6 at any "
          "length.",
      .example = "--t='[3,4]'",
      .inputs = {{"t", "Any tensor."}},
      .shape_rule =
          [](Signature& signature) {
            return Spec{calculated_type(signature.spec(0).dtype), Shape(Dims())};
          },
      .reference =
          [](const Call& call, TensorBuilder& out, const Context& context) {
            write_value(out, 0, loss_in_float64(call.inputs[0], context));
          },
      .cpu = [](const Call& call, TensorBuilder& out,
                const Context& context) { write_value(out, 0, loss_by_vectors(call.inputs[0], context)); },
      .tolerance = {1e-6, 0},
      .explain = explain_l2_loss,
      .feeds = [](const Call&, int, const Dims&) { return std::vector<Box>(1); },
      .trial_data = {PatternKind::random, {4, 10}},
      .offers = {PythonOffer{l2_loss_python}, ProfileOffer{l2_loss_profile},
                 Identification{.candidates = [](const Clues&) { return std::vector<Candidate>(1); },
                                .summary = [](const Call&) { return "l2_loss, half the sum of squares"; },
                                .telling_input = "several values that are not 0",
                                .notes = note_l2_relatives}}};
}

Tensor l2_loss(const Tensor& t, const Context& context) {
  return run_with_options<describe_l2_loss>({t}, {}, context);
}

}  // namespace fovea
