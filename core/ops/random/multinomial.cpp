#include <numeric>

#include "core/base/error.h"
#include "core/offers/classes.h"
#include "core/offers/python_code.h"
#include "core/op/draw_steps.h"
#include "core/op/run.h"
#include "core/ops/random/descriptors.h"
#include "core/ops/random/multinomial_kernels.h"
#include "core/ops/random/multinomial_math.h"
#include "core/ops/random/random.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

Spec multinomial_shape(Signature& signature) {
  const auto& options = signature.options<MultinomialOptions>();
  const Shape logits = signature.spec(0).shape.with_rank(2, "logits");
  if (logits[1] == 0) refuse("logits", "has shape {}; it needs at least one class", logits.text());
  if (options.output_dtype == DType::int32 && logits[1] > Index{1} << 31) {
    refuse("output_dtype", "int32 cannot number {} classes; int64 can", logits[1]);
  }
  return {options.output_dtype, Shape({logits[0], options.num_samples})};
}

Index explain_inverse_cdf(const Call& call, const Stream& stream, Index row, Index sample,
                          Explanation& explanation) {
  const std::vector<double> sums = running_weights(call.inputs[0], row);
  const auto u = uniform_at<double>(stream, sample);
  const Index drawn = first_class_above(sums.data(), std::ssize(sums), u * sums.back());
  explanation.origin = "the first class whose running sum exceeds u·total";
  explanation.add(uniform_steps(stream, sample, DType::float64));
  explanation.add({fmt::format("u·total = {}·{} = {}", step_number(u), step_number(sums.back()),
                               step_number(u * sums.back())),
                   ""});
  std::vector<Lines> rows = {{"class", "logit", "running sum of exp(logit − max)", ""}};
  const Range near = Range{drawn - 2, drawn + 2}.cut_to(std::ssize(sums));
  for (Index c = near.start; c < near.stop; ++c) {
    rows.push_back({std::to_string(c), call.inputs[0].at({row, c}).text(), step_number(sums[c]),
                    c == drawn ? "← drawn" : ""});
  }
  explanation.add(table_lines(rows));
  return drawn;
}

Index explain_gumbel(const Call& call, const Stream& stream, Index row, Index sample,
                     Explanation& explanation) {
  const std::vector<float> scores = gumbel_scores(call, sample);
  const Index classes = std::ssize(scores);
  Dims best(classes);
  std::iota(best.begin(), best.end(), 0);
  const Index shown = std::min<Index>(classes, 4);
  std::ranges::partial_sort(best, best.begin() + shown, {},
                            [&](Index c) { return std::pair(-scores[c], -c); });
  explanation.origin = "the class with the highest logit − ln(−ln(u + 2e-30))";
  explanation.add({fmt::format("Class {} takes uniform number {}:", best[0], sample * classes + best[0])});
  explanation.add(uniform_steps(stream, sample * classes + best[0], DType::float32));
  std::vector<Lines> rows = {{""}, {"class", "logit", "u", "score", ""}};
  for (Index i = 0; i < shown; ++i) {
    const Index c = best[i];
    rows.push_back({std::to_string(c), call.inputs[0].at({row, c}).text(),
                    step_number(uniform_at<float>(stream, sample * classes + c)), step_number(scores[c]),
                    i == 0 ? "← drawn" : ""});
  }
  explanation.add(table_lines(rows));
  return best[0];
}

Explanation explain_multinomial(const Call& call, const Dims& at, const Context& /*context*/) {
  const auto& options = call.options<MultinomialOptions>();
  Explanation explanation{.sources = {{0, Box::along(at, 1, {0, call.inputs[0].dims()[1]})}},
                          .steps = {seed_step(options.seed)}};
  const auto draw = options.algorithm == Algorithm::gumbel ? explain_gumbel : explain_inverse_cdf;
  const Index drawn = draw(call, make_stream(options.seed[0], options.seed[1]), at[0],
                           at[0] * options.num_samples + at[1], explanation);
  explanation.value = Scalar::rounded(options.output_dtype, static_cast<double>(drawn));
  return explanation;
}

std::vector<double> multinomial_probabilities(const Call& call, Index row) {
  std::vector<double> chances = running_weights(call.inputs[0], row);
  const double total = chances.back();
  std::adjacent_difference(chances.begin(), chances.end(), chances.begin());
  for (double& chance : chances) chance /= total;
  return chances;
}

PythonCode multinomial_python(const Signature& signature, Framework framework) {
  if (framework == Framework::pytorch)
    return {.missing = "torch.multinomial draws other classes for any seed."};
  const auto& options = signature.options<MultinomialOptions>();
  const bool gumbel = options.algorithm == Algorithm::gumbel;
  return {
      .lines = {gumbel ? R"(with tf.device("GPU"):  # TensorFlow uses the Gumbel algorithm only on a GPU.)"
                       : R"(with tf.device("CPU"):)",
                "    output = tf.raw_ops.StatelessMultinomial(",
                fmt::format("        logits=logits, num_samples={}, seed=tf.constant([{}, {}], tf.int64), "
                            "output_dtype={})",
                            options.num_samples, options.seed[0], options.seed[1],
                            python_dtype(framework, options.output_dtype))},
      .setup = {"tf.config.threading.set_intra_op_parallelism_threads(1)  # The draws change with the thread "
                "count."},
      .works_in = widest_type(signature.spec(0).dtype, DType::float32)};
}

}  // namespace

Op describe_stateless_multinomial() {
  using Options = MultinomialOptions;
  return {
      .name = "stateless_multinomial",
      .family = "random",
      .summary = "Draws classes from rows of unnormalised log-probabilities.",
      .definition =
          "`inverse_cdf` takes the first class whose float64 running sum of `exp(logit - row max)` exceeds "
          "`u·total`. `gumbel` takes the last class that maximises `logit - ln(-ln(u + 2e-30))` in float32. "
          "A logit of -inf is never drawn. Logits `[batch, classes]` give `[batch, num_samples]`.",
      .example = "--logits='[[0,1,2]]' --num-samples=10 --seed=1,2",
      .inputs = {{"logits", "Unnormalised log-probabilities, [batch, classes]."}},
      .params = {bind_param(&Options::num_samples, {.name = "num_samples",
                                                    .help = "How many classes to draw from each row.",
                                                    .required = true,
                                                    .may_be_unknown = true,
                                                    .min = 0}),
                 bind_param(&Options::seed, {.name = "seed",
                                             .kind = ParamKind::seed,
                                             .help = "The same seed always gives the same classes."}),
                 bind_param(&Options::output_dtype,
                            dtype_param("output_dtype", {DType::int64, DType::int32})),
                 bind_param(&Options::algorithm,
                            {.name = "algorithm",
                             .kind = ParamKind::choice,
                             .help = "inverse_cdf is TensorFlow on a CPU, gumbel is TensorFlow on a GPU.",
                             .choices = {"inverse_cdf", "gumbel"},
                             .enum_name = "Algorithm"})},
      .default_options = Options{},
      .shape_rule = multinomial_shape,
      .check_values = check_logits,
      .sized_by = "num_samples",
      .reference = multinomial_reference,
      .cpu = multinomial_cpu,
      .explain = explain_multinomial,
      .feeds =
          [](const Call& call, int, const Dims& at) {
            return std::vector{Box::along(at, 1, {0, call.output.shape[1]})};
          },
      .starting_arguments =
          [](const Spec&) {
            return Arguments{{"num_samples", "400"}};
          },
      .trial_data = {PatternKind::random, {1, 8}},
      .offers = {PythonOffer{multinomial_python}, ClassesOffer{multinomial_probabilities}}};
}

Tensor stateless_multinomial(const Tensor& logits, const MultinomialOptions& options,
                             const Context& context) {
  return run_with_options<describe_stateless_multinomial>({logits}, options, context);
}

}  // namespace fovea
