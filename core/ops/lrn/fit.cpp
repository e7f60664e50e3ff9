#include "core/ops/lrn/fit.h"

#include <numbers>

#include <cmath>
#include "core/base/text.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

using Points = std::vector<LrnSamples::Point>;

constexpr Index kMostSamples = 400;
constexpr int kMostDigits = 10;

double fit_error(const Points& points, const LrnRule& rule) {
  double squares = 0;
  for (const auto& [sum, log_ratio] : points)
    squares += std::pow(log_ratio + rule.beta * std::log(rule.base(sum)), 2);
  return std::isfinite(squares) ? std::sqrt(squares / static_cast<double>(points.size()))
                                : std::numeric_limits<double>::infinity();
}

// Least squares for the line, weighted so that every point's relative error counts alike.
LrnFit fit_line(const Points& points, LrnRule rule, const LrnKnowns& knowns) {
  std::vector<double> bases;
  double weights = 0;
  double mean_sum = 0;
  double mean_base = 0;
  for (const auto& [sum, log_ratio] : points) {
    const double base = bases.emplace_back(std::exp(-log_ratio / rule.beta));
    weights += 1 / (base * base);
    mean_sum += sum / (base * base);
    mean_base += 1 / base;
  }
  // The line goes through the known intercept, or else through the weighted mean.
  const double pivot_sum = knowns.bias ? 0 : mean_sum / weights;
  const double pivot_base = knowns.bias.value_or(mean_base / weights);
  double rise = 0;
  double run = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double across = (points[i].sum - pivot_sum) / bases[i];
    rise += across * (bases[i] - pivot_base) / bases[i];
    run += across * across;
  }
  rule.a = knowns.a.value_or(rise / run);
  rule.bias = pivot_base - rule.a * pivot_sum;
  return {rule, fit_error(points, rule)};
}

// The value at 1, 2, 3… significant digits, after the usual values, which count as none.
std::vector<std::pair<double, int>> roundings(double value, std::optional<double> known,
                                              std::initializer_list<double> usual) {
  if (known) return {{*known, 0}};
  std::vector<std::pair<double, int>> choices;
  for (const double choice : usual) choices.emplace_back(choice, 0);
  for (int digits = 1; digits <= kMostDigits; ++digits)
    choices.emplace_back(rounded_to_digits(value, digits), digits);
  return choices;
}

}  // namespace

LrnSamples::LrnSamples(const Tensor& input, const Tensor& output, const ImageGeometry& geometry) {
  const int bytes = std::min(size_of(calculated_type(input.dtype())), size_of(output.dtype()));
  noise_ = bytes == 8 ? 1e-15 : (bytes == 4 ? 8e-8 : (output.dtype() == DType::bfloat16 ? 3e-3 : 4e-4));
  const double least = bytes == 2 ? 1e-4 : 1e-30;
  const Index tries = std::min(input.size(), 20 * kMostSamples);
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -lowest;
  for (Index i = 0; i < tries && std::ssize(samples_) < kMostSamples; ++i) {
    const Index flat = scattered_position(i, input.size());
    const double x = operand(input, flat);
    const double y = operand(output, flat);
    if (!std::isfinite(x) || !std::isfinite(y) || std::abs(x) < least || std::abs(y) < least) continue;
    if (y / x < 0) return;
    Sample sample{std::log(y / x), {x * x}, {0}};
    const Index channel = geometry.pixel(flat).channel;
    const auto square_at = [&](Index away) {
      return Range{0, geometry.channels}.contains(channel + away)
                 ? std::pow(operand(input, flat + away * geometry.channel_stride()), 2)
                 : 0;
    };
    for (Index reach = 1; reach <= kFarthestReach; ++reach) {
      sample.below.push_back(sample.below.back() + square_at(-reach));
      sample.above.push_back(sample.above.back() + square_at(reach));
    }
    if (!std::isfinite(sample.below.back() + sample.above.back())) continue;
    lowest = std::min(lowest, sample.log_ratio);
    highest = std::max(highest, sample.log_ratio);
    samples_.push_back(std::move(sample));
  }
  // Three numbers and a window can be bent through a few points of anything.
  look_normalised_ = samples_.size() >= 6 && highest - lowest > 20 * noise_;
}

std::vector<LrnSamples::Point> LrnSamples::points(Index before, Index after) const {
  Points points;
  for (const Sample& s : samples_)
    points.push_back(
        {s.below[std::min(before, kFarthestReach)] + s.above[std::min(after, kFarthestReach)], s.log_ratio});
  return points;
}

LrnFit fit_lrn(const LrnSamples& samples, Index before, Index after, const LrnKnowns& knowns) {
  const Points points = samples.points(before, after);
  const auto with_beta = [&](double beta) {
    return fit_line(points, {.before = before, .after = after, .beta = beta}, knowns);
  };
  if (knowns.beta) return with_beta(*knowns.beta);
  LrnFit best = with_beta(0.75);
  const auto consider = [&](double beta) {
    const LrnFit fit = with_beta(beta);
    if (fit.error < best.error) best = fit;
  };
  for (const double beta : {0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0}) consider(beta);
  // Ever smaller steps to either side, for as long as the fit is promising.
  for (double step = 0.4; step > 1e-13 && step > best.error * 1e-2; step /= std::numbers::phi) {
    const double centre = best.rule.beta;
    for (const double side : {-1, 1}) consider(centre * (1 + side * step));
  }
  return best;
}

RoundLrn round_lrn(const LrnSamples& samples, const LrnFit& best, const LrnKnowns& knowns,
                   double alpha_factor) {
  const Points points = samples.points(best.rule.before, best.rule.after);
  const double limit = 1.5 * best.error + samples.noise();
  RoundLrn roundest{best.rule.bias, best.rule.a * alpha_factor, best.rule.beta, 3 * kMostDigits + 1};
  LrnRule rule = best.rule;
  for (const auto& [beta, beta_digits] : roundings(best.rule.beta, knowns.beta, {0.75, 0.5, 1})) {
    rule.beta = beta;
    const LrnFit line = fit_line(points, rule, knowns);
    if (line.error > limit) continue;
    for (const auto& [bias, bias_digits] : roundings(line.rule.bias, knowns.bias, {1, 2, 0})) {
      const LrnFit slope = fit_line(points, rule, {bias, knowns.a});
      if (slope.error > limit) continue;
      const std::optional<double> known_alpha =
          knowns.a ? std::optional(*knowns.a * alpha_factor) : std::nullopt;
      for (const auto& [alpha, alpha_digits] :
           roundings(slope.rule.a * alpha_factor, known_alpha, {1e-4, 1})) {
        const int digits = beta_digits + bias_digits + alpha_digits;
        if (digits < roundest.digits &&
            fit_error(points, {.a = alpha / alpha_factor, .bias = bias, .beta = beta}) <= limit)
          roundest = {bias, alpha, beta, digits};
      }
    }
  }
  return roundest;
}

}  // namespace fovea
