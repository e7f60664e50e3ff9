#include "core/analysis/gradient_check.h"

#include <cmath>
#include <cstring>
#include <numeric>
#include <set>

#include "core/analysis/error_map.h"
#include "core/base/error.h"
#include "core/offers/noise.h"
#include "core/op/gradient.h"
#include "core/op/run.h"
#include "core/ops/registry.h"
#include "core/tensor/precision.h"
#include "core/tensor/statistics.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

// Each checked element costs two forward runs, so this bounds elements checked times elements a run.
constexpr Index kWorkBudget = Index{1} << 24;
constexpr Index kLeastChecked = 16;

double largest_magnitude(const Tensor& tensor, const Context& context) {
  const Statistics s = statistics_of(tensor, context);
  return std::max(std::abs(s.lo), std::abs(s.hi));
}

// A small gradient is often the difference of terms as large as the upstream one, and carries their rounding.
// In 16 bits that could hide any fault, so it is capped there.
double rounding_of_gradient(DType precision, double largest, double upstream) {
  const double unit = rounding_unit(precision);
  const double of_terms = std::max(largest, upstream) * unit;
  return size_of(precision) == 2 ? std::min(8 * of_terms, 0.04 * largest) : 32 * of_terms;
}

// Fill counts as a constant, but noise follows the image's statistics; and a given forward output would bring
// its own rounding with it.
Call in_float64(const Call& gradient, const Context& context) {
  const Op& op = *gradient.op;
  const Op& forward = op_named(op.forward);
  std::vector<Tensor> inputs = gradient_inputs(op, forward, forward_inputs(op, forward, gradient.inputs));
  inputs[upstream_input(op)] = gradient.inputs[upstream_input(op)];
  for (Tensor& input : inputs) {
    if (input) input = cast(input, DType::float64, context);
  }
  return make_call(op, inputs, without_noise(op, gradient.arguments()));
}

Call forward_call_of(const Call& gradient) {
  const Op& forward = op_named(gradient.op->forward);
  return make_call(forward, forward_inputs(*gradient.op, forward, gradient.inputs),
                   arguments_taken_by(forward, gradient.arguments()));
}

class Differences {
 public:
  explicit Differences(const Call& gradient)
      : grad_(gradient.inputs[upstream_input(*gradient.op)]),
        forward_(forward_call_of(gradient)),
        varied_(forward_.op->input_named(wrt_of(gradient))) {}

  const Tensor& x() const { return forward_.inputs[varied_]; }
  Index run_size() const { return x().size() + grad_.size(); }

  // No one step suits every function and scale, so others are tried while the first disagrees. A wrong
  // gradient agrees with none of them.
  double slope(Index flat, double expected, double allowed) const {
    const double at = x().data<double>()[flat];
    double best = NAN;
    for (const double step : {1e-6, 1e-8, 1e-4, 1e-6 * std::abs(at), 1e-4 * std::abs(at), 1e-10}) {
      const double estimate = at + step == at ? NAN : difference_quotient(flat, at - step, at + step);
      if (std::isnan(best) || std::abs(estimate - expected) < std::abs(best - expected)) best = estimate;
      if (std::abs(best - expected) <= allowed / 4) break;
    }
    return best;
  }

 private:
  Tensor output_with(Index flat, double value) const {
    TensorBuilder moved(x().spec(), "input");
    std::memcpy(moved.bytes(), x().bytes(), x().byte_size());
    moved.data<double>()[flat] = value;
    Call call = forward_;
    call.inputs[varied_] = moved.finish();
    return run(call, {.threads = 1});
  }

  // Output by output, so that those which do not move add no rounding.
  double difference_quotient(Index flat, double below, double above) const {
    const Tensor low = output_with(flat, below);
    const Tensor high = output_with(flat, above);
    double rise = 0;
    for (Index i = 0; i < low.size(); ++i) {
      const double from = low.data<double>()[i];
      const double to = high.data<double>()[i];
      if (from != to && !(std::isnan(from) && std::isnan(to))) rise += grad_.data<double>()[i] * (to - from);
    }
    return rise / (above - below);
  }

  Tensor grad_;
  Call forward_;
  int varied_;
};

Dims elements_to_check(const Differences& differences, const Tensor& own, const Tensor& analytic,
                       double allowed, const Context& context) {
  const Index size = own.size();
  const Index count =
      std::min(size, std::max(kLeastChecked, kWorkBudget / std::max<Index>(1, differences.run_size())));
  const Dims suspects = find_mismatches(analytic, own, {0, allowed}, 0, count, context);
  std::set<Index> chosen(suspects.begin(), suspects.end());
  if (!suspects.empty()) chosen.insert(compare(analytic, own, {0, allowed}, context).worst);
  for (Index i = 0; i < count; ++i) chosen.insert(scattered_position(i, size));
  // A function has no slope where it or its argument is not finite.
  std::erase_if(chosen, [&](Index flat) {
    return !std::isfinite(differences.x().data<double>()[flat]) ||
           (!std::isfinite(own.data<double>()[flat]) && !std::isfinite(analytic.data<double>()[flat]));
  });
  return {chosen.begin(), chosen.end()};
}

}  // namespace

const Op* gradient_op_of(const Op& op) {
  const auto found = std::ranges::find(all_ops(), op.name, &Op::forward);
  return !op.forward.empty() ? &op : (found == all_ops().end() ? nullptr : &*found);
}

Call gradient_call_of(const Call& forward, const Tensor& grad, const std::string& wrt) {
  const Op* op = gradient_op_of(*forward.op);
  if (!op) fail("{} has no gradient op", forward.op->name);
  if (op == forward.op) return forward;
  if (!wrt.empty() && std::ranges::count(op->wrt, wrt) == 0)
    refuse("wrt", "got '{}'; {} differentiates for {}", wrt, op->name, one_of(op->wrt));
  std::vector<Tensor> inputs = gradient_inputs(*op, *forward.op, forward.inputs);
  inputs[upstream_input(*op)] =
      grad ? grad : make_pattern({PatternKind::random, forward.output.shape.dims()});
  Arguments arguments = forward.arguments();
  if (!wrt.empty()) arguments["wrt"] = wrt;
  return make_call(*op, inputs, arguments_taken_by(*op, arguments));
}

GradientCheck check_gradient(const Call& gradient, const Tensor& supplied, std::optional<double> tolerance,
                             const Context& context) {
  const Call call = in_float64(gradient, context);
  const Tensor own = run(call, context);
  if (supplied && supplied.dims() != own.dims())
    refuse("gradient", "has shape {}; it must be that of {}, {}", supplied.spec().shape.text(), wrt_of(call),
           own.spec().shape.text());
  const Tensor analytic = supplied ? cast(supplied, DType::float64, context) : own;
  const Differences differences(call);
  // Where the true gradient is 0 throughout, differences still carry rounding in proportion to `grad`.
  const double upstream = largest_magnitude(call.inputs[upstream_input(*call.op)], context);
  const DType precision = supplied && !tolerance ? precision_of(supplied, context) : DType::float64;
  const auto allowance = [&](double largest) {
    return std::max(tolerance.value_or(kDefaultGradientTolerance) * std::max(1e-4 * upstream, largest),
                    rounding_of_gradient(precision, largest, upstream));
  };
  const double expected_allowance = allowance(largest_magnitude(own, context));
  const Dims chosen = elements_to_check(differences, own, analytic, expected_allowance, context);
  if (chosen.empty()) fail("there is no finite element to check the gradient at");

  TensorBuilder shown(own.spec(), "input");
  TensorBuilder numeric(own.spec(), "input");
  for (TensorBuilder* side : {&shown, &numeric}) std::fill_n(side->data<double>(), own.size(), 0);
  context.for_chunks(std::ssize(chosen), items_per_chunk(differences.run_size()), [&](Range chunk) {
    for (Index i = chunk.start; i < chunk.stop; ++i) {
      const Index flat = chosen[i];
      shown.data<double>()[flat] = analytic.data<double>()[flat];
      numeric.data<double>()[flat] =
          differences.slope(flat, analytic.data<double>()[flat], expected_allowance);
    }
  });
  GradientCheck check{shown.finish(), numeric.finish(), std::ssize(chosen)};
  check.largest = largest_magnitude(check.numeric, context);
  check.allowed = allowance(check.largest);
  check.difference = compare(check.analytic, check.numeric, {0, check.allowed}, context);
  return check;
}

}  // namespace fovea
