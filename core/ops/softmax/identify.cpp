#include "core/ops/softmax/identify.h"

#include <cmath>
#include "core/tensor/precision.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

// Within a row, the logarithms of the results differ as the scaled logits do.
std::vector<double> likely_divisors(const Clues& clues, const Dims& dims, int axis, bool is_logarithm) {
  constexpr Index kPairs = 2000;
  const Index size = clues.observed.size();
  const Index stride = strides_of(dims)[axis];
  const auto logarithm = [&](Index flat) {
    const double value = operand(clues.observed, flat);
    // The least values of a narrow type have few digits.
    return is_logarithm
               ? value
               : (value > (clues.precision == DType::float16 ? 1e-4 : 1e-30) ? std::log(value) : NAN);
  };
  std::vector<std::pair<double, double>> steps;
  for (Index i = 0; i < std::min(size, kPairs); ++i) {
    const Index flat = scattered_position(i, size);
    const Index other = flat + (flat / stride % dims[axis] == 0 ? dims[axis] - 1 : -1) * stride;
    const std::pair step(operand(clues.inputs[0], flat) - operand(clues.inputs[0], other),
                         logarithm(flat) - logarithm(other));
    if (std::isfinite(step.first + step.second) && std::abs(step.first) < 1e4) steps.push_back(step);
  }
  double squares = 0;
  double products = 0;
  for (const auto& [x, y] : steps) {
    squares += x * x;
    products += x * y;
  }
  const double slope = products / squares;
  double left = 0;
  for (const auto& [x, y] : steps) left += std::pow(y - slope * x, 2);
  const double scatter = std::sqrt(left / squares) / std::abs(slope);
  if (steps.size() < 6 || !(scatter < 0.2)) return {1};
  const double doubt = 6 * scatter / std::sqrt(steps.size()) + 3e-7;
  if (std::abs(slope - 1) <= doubt) return {1};
  // As people write it: a round divisor, a round factor, or the root of a head's size.
  for (int digits = 1;; ++digits) {
    for (const double divisor : {rounded_to_digits(1 / slope, digits), 1 / rounded_to_digits(slope, digits),
                                 digits == 2 ? std::sqrt(std::round(1 / (slope * slope))) : 0.0}) {
      if (std::abs(divisor * slope - 1) <= doubt) return {1, divisor};
    }
  }
}

std::vector<Candidate> softmax_candidates(bool is_logarithm, const Clues& clues) {
  const Dims& dims = clues.inputs[0].dims();
  std::vector<Candidate> candidates;
  if (clues.inputs[0].size() != clues.observed.size()) return candidates;
  const auto add = [&](const Dims& shape, int axis, const std::string& remark) {
    for (const double divisor : likely_divisors(clues, shape, axis, is_logarithm))
      candidates.push_back(
          {{{"axis", std::to_string(axis)}}, {}, remark, divisor, shape == dims ? Dims() : shape});
  };
  for (int axis = static_cast<int>(dims.size()) - 1; axis >= 0; --axis) {
    add(dims, axis, "");
    const Dims rest(dims.begin() + axis, dims.end());
    if (without_unit_axes(rest).size() < 2 || dims[axis] == 1) continue;
    add({element_count(dims) / element_count(rest), element_count(rest)}, 1,
        fmt::format("which is all axes from {} on, as in ONNX before opset 13", axis));
  }
  return candidates;
}

}  // namespace

Identification identify_softmax(bool is_logarithm) {
  return {.candidates = std::bind_front(softmax_candidates, is_logarithm),
          .summary =
              [](const Call& call) {
                return fmt::format("{} along axis {}", call.op->name, call.arguments().at("axis"));
              },
          .telling_input = "logits that all differ, with at least two along every axis"};
}

}  // namespace fovea
