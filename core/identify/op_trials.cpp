#include "core/identify/op_trials.h"

#include <cmath>
#include "core/base/error.h"
#include "core/identify/axis_orders.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

// The other framework rounds too, so the op's own tolerance is doubled. Its absolute part shrinks with small
// values, or any two rows of a million probabilities would match.
Tolerance tolerance_for(const Call& call, const Tensor& result, const Observation& seen) {
  const DType made = call.output.dtype;
  const bool is_narrowed = made == DType::float64 && seen.precision == DType::float32;
  const Tolerance own = is_narrowed ? call.op->tolerance : tolerance_of(call);
  const std::vector<double> some = read_operands(
      result, {0, std::min<Index>(result.size(), 4096), std::max<Index>(1, result.size() / 4096)});
  double squares = 0;
  for (const double value : some)
    squares += std::isfinite(value) ? value * value / static_cast<double>(some.size()) : 0;
  const double factor = call.output.shape.rank() == 0 ? 20 : 2;
  return {factor * own.rtol, std::max(factor * own.atol * std::min(1.0, 10 * std::sqrt(squares)),
                                      made == DType::float16 && own.atol > 0 ? 0x1p-23 : 0)};
}

Move move_for(const Op& op, const Candidate& candidate, const Clues& clues) {
  Move move{&op, clues.fixed, {}, candidate.inputs.empty() ? clues.inputs : candidate.inputs, true};
  move.arguments.insert(candidate.arguments.begin(), candidate.arguments.end());
  return move;
}

// An explanation works out one element alone, which is far less than a run.
double misfit_at_a_few(const Move& move, const Clues& clues) {
  constexpr Index kElements = 20;
  constexpr Index kBeforeGivingUp = 6;
  try {
    const Call call = call_of(move, clues.inputs[0]);
    const Dims& dims = call.output.shape.dims();
    if (without_unit_axes(dims) != without_unit_axes(clues.observed.dims())) return INFINITY;
    ChannelPairs pairs(1);
    for (Index i = 1; i <= kElements; ++i) {
      const Index flat = scattered_position(i, clues.observed.size());
      pairs[0].push_back({call.op->explain(call, unflatten(dims, flat), {.threads = 1}).value.to_double(),
                          operand(clues.observed, flat)});
      const LineFit line(pairs[0]);
      if (i == kBeforeGivingUp && line.squares_left > 0.5 * line.squares_out) return 1;
    }
    return LineFit(pairs[0]).squares_out > 0 ? unexplained_share(pairs) : 0;
  } catch (const Error&) {
    return INFINITY;
  }
}

std::vector<Candidate> likeliest(const Op& op, const std::vector<Candidate>& all, const Clues& clues) {
  constexpr std::size_t kMostUnsifted = 100;
  constexpr std::size_t kMostRun = 30;
  if (all.size() <= kMostUnsifted) return all;
  std::vector<std::pair<double, Index>> misfits(all.size());
  clues.context.for_chunks(std::ssize(all), 8, [&](Range chunk) {
    for (Index i = chunk.start; i < chunk.stop; ++i)
      misfits[i] = {std::max(1e-5, misfit_at_a_few(move_for(op, all[i], clues), clues)), i};
  });
  std::ranges::sort(misfits);
  std::vector<Candidate> kept;
  for (const auto& [misfit, i] : std::span(misfits).first(kMostRun)) {
    if (misfit < 0.7 && misfit <= 3 * misfits[0].first) kept.push_back(all[i]);
  }
  return kept;
}

void try_candidate(Jury& jury, const Op& op, const Candidate& candidate, const Clues& clues, Recipe before) {
  const Identification& how = *op.offer<Identification>();
  const Tensor first = op.inputs.empty() ? Tensor() : clues.inputs[0];
  before = before + scaling_moves({candidate.divisor}, std::nullopt);
  if (!candidate.shape.empty()) before = before + reshaping_moves(first.dims(), candidate.shape);
  Move move = move_for(op, candidate, clues);
  const Call call = call_of(move, follow(before, first, clues.context));
  if (element_count(call.output.shape.dims()) != clues.observed.size()) return;
  move.phrase = how.summary(call) + (candidate.remark.empty() ? "" : ", " + candidate.remark);
  move.arguments = call.arguments();
  const Tensor result = run(call, clues.context.unreported());
  Trial trial{before + Recipe{move}, tolerance_for(call, result, jury.seen())};
  // The scaled values are rounded, and the op magnifies that.
  if (candidate.divisor != 1) trial.tolerance.rtol *= 4;
  if (call.output.shape.rank() == 4 && call.output.axes != ImageAxes::unknown)
    trial.layout = call.output.axes == ImageAxes::channels_first ? Layout::nchw : Layout::nhwc;
  if (how.with_observed_noise && before.empty() && clues.observed == jury.seen().tensor)
    trial.excuse_noise = [call, &how, observed = clues.observed](const Tensor& own) {
      return how.with_observed_noise(call, own, observed);
    };
  jury.hear(trial, result);
}

}  // namespace

void try_op(Jury& jury, const Op& op, const Clues& clues) {
  const Identification& how = *op.offer<Identification>();
  if (!how.candidates) return;
  std::vector<Recipe> beginnings(1);
  const DType precision = jury.seen().precision;
  if (!op.inputs.empty() && is_floating(precision) && size_of(precision) == 2 &&
      clues.inputs[0].dtype() != precision)
    beginnings.push_back({casting_move(precision)});
  for (const Recipe& beginning : beginnings) {
    Clues own = clues;
    if (!beginning.empty()) own.inputs[0] = follow(beginning, clues.inputs[0], clues.context);
    for (const Candidate& candidate : likeliest(op, how.candidates(own), own)) {
      try {
        try_candidate(jury, op, candidate, clues, beginning);
      } catch (const Error&) {
        // A guess that the op refuses is simply wrong.
      }
    }
  }
}

void try_op_on_other_orders(Jury& jury, const Op& op, Clues clues) {
  constexpr std::size_t kMostTried = 6;
  const Tensor observed = clues.observed;
  if (op.inputs.empty() || observed.rank() < 2) return;
  std::vector<Dims> orders = axis_orders(observed.dims(), clues.inputs[0].dims());
  if (orders.empty() && observed.rank() == 4) orders = {{0, 2, 3, 1}, {0, 3, 1, 2}};
  if (orders.empty() && observed.rank() == 3) orders = {{1, 2, 0}, {2, 0, 1}};
  std::erase_if(orders, [](const Dims& order) { return std::ranges::is_sorted(order); });
  for (std::size_t i = 0; i < std::min(orders.size(), kMostTried) && !jury.is_convinced(); ++i) {
    clues.observed = follow(transposing_moves(orders[i]), observed, clues.context);
    try_op(jury, op, clues);
  }
}

}  // namespace fovea
