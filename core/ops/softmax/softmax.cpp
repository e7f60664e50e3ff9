#include "core/ops/softmax/softmax.h"

#include <cmath>
#include "core/base/error.h"
#include "core/offers/identification.h"
#include "core/offers/profile.h"
#include "core/offers/python_code.h"
#include "core/op/run.h"
#include "core/ops/softmax/identify.h"
#include "core/ops/softmax/kernels.h"

namespace fovea {
namespace {

Spec softmax_shape(Signature& signature) {
  std::optional<Index>& axis = signature.options<SoftmaxOptions>().axis;
  const Spec& logits = signature.spec(0);
  Shape shape = logits.shape;
  const int rank = shape.rank();
  if (shape.has_rank() && rank == 0) refuse("logits", "is a scalar; it needs at least one axis");
  if (!axis) {
    if (shape.has_rank() && rank != 2) {
      refuse(
          "axis",
          "is required for logits of rank {}, since frameworks disagree on the default; -1 is the last axis",
          rank);
    }
    shape = shape.with_rank(2, "logits");
    axis = -1;
  } else if (shape.has_rank() && (*axis < -rank || *axis >= rank)) {
    refuse("axis", "got {}; logits has shape {}, so it must be from {} to {}", *axis, shape.text(), -rank,
           rank - 1);
  }
  Spec output{calculated_type(logits.dtype), shape,
              logits.axes == ImageAxes::image_file ? ImageAxes::channels_last : logits.axes};
  if (signature.specs.size() == 2) {
    signature.spec(1).shape.merge_with(shape, "grad", "logits");
    output.dtype = widest_type(logits.dtype, signature.spec(1).dtype);
  }
  return output;
}

Run row_through(const Call& call, const Dims& at) {
  const RowGeometry rows = row_geometry(call);
  return {rows.row_start(rows.row_of(flat_index(call.output.shape.dims(), at))), rows.length, rows.inner};
}

Box row_box(const Call& call, const Dims& at) {
  return Box::along(at, softmax_axis(call), {0, row_geometry(call).length});
}

Explanation explain_softmax(SoftmaxKind kind, const Call& call, const Dims& at, const Context& /*context*/) {
  const Run row = row_through(call, at);
  const RowTotals<double> totals = row_totals(kind, call, row);
  const Index flat = flat_index(call.output.shape.dims(), at);
  const double x = operand(call.inputs[0], flat);
  const double grad = is_gradient(kind) ? operand(call.inputs[1], flat) : 0;
  const double result = totals.result(kind, x, grad);
  const Box box = row_box(call, at);
  Explanation explanation{.value = Scalar::rounded(call.output.dtype, result),
                          .origin = "from the row logits" + box.text(),
                          .sources = {{0, box}}};
  if (is_gradient(kind)) explanation.sources.push_back({1, box});
  if (std::isnan(totals.sum)) {
    explanation.steps = {"The row holds a NaN or +inf, or nothing but -inf, so all of it is NaN."};
    return explanation;
  }
  const auto n = step_number;
  const auto logit = [&](Index i) { return operand(call.inputs[0], row[i]); };
  explanation.steps = {
      fmt::format("max = {}", n(totals.max)),
      fmt::format("Σ exp(x − max) = {} = {}",
                  sum_text(row.count, [&](Index i) { return n(std::exp(logit(i) - totals.max)); }),
                  n(totals.sum))};
  if (kind == SoftmaxKind::log_softmax) {
    explanation.add({fmt::format("x − max − ln Σ = {} − {} − {} = {}", n(x), n(totals.max),
                                 n(std::log(totals.sum)), n(result))});
    return explanation;
  }
  const std::string p = n(totals.probability(x));
  explanation.add(
      {fmt::format("p = exp(x − max) / Σ = exp({} − {}) / {} = {}", n(x), n(totals.max), n(totals.sum), p)});
  if (kind == SoftmaxKind::softmax_grad) {
    const auto term = [&](Index i) {
      return n(operand(call.inputs[1], row[i]) * totals.probability(logit(i)));
    };
    explanation.add(
        {fmt::format("Σ grad·p = {} = {}", sum_text(row.count, term), n(totals.pulled)),
         fmt::format("p·(grad − Σ grad·p) = {}·({} − {}) = {}", p, n(grad), n(totals.pulled), n(result))});
  } else if (kind == SoftmaxKind::log_softmax_grad) {
    const auto term = [&](Index i) { return n(operand(call.inputs[1], row[i])); };
    explanation.add(
        {fmt::format("Σ grad = {} = {}", sum_text(row.count, term), n(totals.pulled)),
         fmt::format("grad − p·Σ grad = {} − {}·{} = {}", n(grad), p, n(totals.pulled), n(result))});
  }
  return explanation;
}

PythonCode softmax_python(const Signature& signature, Framework framework) {
  const Op& op = *signature.op;
  const bool tensorflow = framework == Framework::tensorflow;
  const PythonCode code{
      .lines = {fmt::format("output = {}.{}(logits, {}={})", tensorflow ? "tf.nn" : "F",
                            op.forward.empty() ? op.name : op.forward, tensorflow ? "axis" : "dim",
                            signature.options<SoftmaxOptions>().axis.value())},
      .works_in = working_type(signature)};
  return op.forward.empty() ? code : python_gradient(framework, code, "logits", "grad");
}

Profile softmax_profile(const Call& call, const Tensor& output, const Dims& at) {
  const Run row = row_through(call, at);
  const int axis = softmax_axis(call);
  return profile_along(call.inputs[0], output, row, at[axis], {0, row.count}, fmt::format("axis {}", axis));
}

Op softmax_op(SoftmaxKind kind, std::string name, std::string summary, const std::string& formula) {
  Op op{
      .name = std::move(name),
      .family = "normalisation",
      .summary = std::move(summary),
      .definition = formula +
                    " A row with NaN or +inf, or with nothing but -inf, is NaN throughout. The output is "
                    "shaped as `logits`.",
      .example = "--logits='[[0,1,2],[3,3,3]]'",
      .inputs = {{"logits", "Rank 2, or any rank from 1 when axis is given."}},
      .params = {bind_param(&SoftmaxOptions::axis,
                            {.name = "axis",
                             .help = "The axis that the rows run along; a negative one counts from the end.",
                             .default_note = "-1 at rank 2; otherwise required",
                             .min = -kMaxRank,
                             .max = kMaxRank - 1})},
      .default_options = SoftmaxOptions{},
      .shape_rule = softmax_shape,
      .reference = std::bind_front(softmax_reference, kind),
      .cpu = std::bind_front(softmax_cpu, kind),
      .tolerance = {1e-5, is_gradient(kind) ? 4e-6 : 1e-6},
      .explain = std::bind_front(explain_softmax, kind),
      .feeds = [](const Call& call, int, const Dims& at) { return std::vector{row_box(call, at)}; },
      .starting_arguments =
          [](const Spec& data) {
            int axis = data.axes == ImageAxes::channels_first ? -3 : -1;
            while (axis > -data.shape.rank() && data.shape[data.shape.rank() + axis] == 1) --axis;
            return Arguments{{"axis", std::to_string(axis)}};
          },
      .trial_data = {PatternKind::random, {4, 10}},
      .offers = {PythonOffer{softmax_python}, ProfileOffer{softmax_profile}}};
  if (!is_gradient(kind)) op.offers.emplace_back(identify_softmax(kind == SoftmaxKind::log_softmax));
  if (is_gradient(kind)) {
    op.forward = kind == SoftmaxKind::softmax_grad ? "softmax" : "log_softmax";
    op.wrt = {"logits"};
    op.inputs.push_back({"grad", "The gradient of the forward output.", InputKind::gradient});
    op.example += " --grad=@impulse:2,3";
  }
  return op;
}

}  // namespace

Op describe_softmax() {
  return softmax_op(SoftmaxKind::softmax, "softmax", "Turns each row of logits into probabilities.",
                    "`exp(x - max) / Σ exp(x - max)` along `axis`; a logit of -inf gives exactly 0.");
}

Op describe_log_softmax() {
  return softmax_op(SoftmaxKind::log_softmax, "log_softmax",
                    "Turns each row of logits into log-probabilities.",
                    "`x - max - ln Σ exp(x - max)` along `axis`; a logit of -inf stays -inf.");
}

Op describe_softmax_grad() {
  return softmax_op(SoftmaxKind::softmax_grad, "softmax_grad", "The gradient of softmax for its logits.",
                    "`p·(grad - Σ grad·p)` along `axis`, with `p` the softmax.");
}

Op describe_log_softmax_grad() {
  return softmax_op(SoftmaxKind::log_softmax_grad, "log_softmax_grad",
                    "The gradient of log_softmax for its logits.",
                    "`grad - p·Σ grad` along `axis`, with `p` the softmax.");
}

std::vector<Op> softmax_ops() {
  return {describe_softmax(), describe_softmax_grad(), describe_log_softmax(), describe_log_softmax_grad()};
}

Tensor softmax(const Tensor& logits, const SoftmaxOptions& options, const Context& context) {
  return run_with_options<describe_softmax>({logits}, options, context);
}

Tensor log_softmax(const Tensor& logits, const SoftmaxOptions& options, const Context& context) {
  return run_with_options<describe_log_softmax>({logits}, options, context);
}

Tensor softmax_grad(const Tensor& logits, const Tensor& grad, const SoftmaxOptions& options,
                    const Context& context) {
  return run_with_options<describe_softmax_grad>({logits, grad}, options, context);
}

Tensor log_softmax_grad(const Tensor& logits, const Tensor& grad, const SoftmaxOptions& options,
                        const Context& context) {
  return run_with_options<describe_log_softmax_grad>({logits, grad}, options, context);
}

}  // namespace fovea
