#pragma once

#include "core/op/run.h"
#include "core/tensor/layout.h"

namespace fovea {

/// One step of a guess. Its first input is the result so far.
struct Move {
  const Op* op = nullptr;
  Arguments arguments;
  std::string phrase;          ///< Its part of the summary.
  std::vector<Tensor> inputs;  ///< In the op's order, if it has more than one.
  bool is_main = false;        ///< Unlike the steps around it.
};

using Recipe = std::vector<Move>;

Recipe operator+(Recipe first, const Recipe& second);

Call call_of(const Move& move, const Tensor& input);
Tensor follow(const Recipe& recipe, Tensor input, const Context& context);

/// With every default written out.
Recipe spelled_out(Recipe recipe, const Tensor& input);

/// "a, b and c".
std::string listed(const Lines& phrases);

std::string summary_of(const Recipe& recipe);

/// The main step, or else the first.
const Move& main_move(const Recipe& recipe);

/// `(x / divisor - mean) / deviation`, with one entry for all channels or one for each.
struct Scaling {
  double divisor = 1;
  std::vector<double> mean = {0};
  std::vector<double> deviation = {1};

  double slope(Index channel) const { return 1 / (divisor * deviation[channel % deviation.size()]); }
  double shift(Index channel) const {
    return -mean[channel % mean.size()] / deviation[channel % deviation.size()];
  }
  double at(double value, Index channel) const { return value * slope(channel) + shift(channel); }
  bool operator==(const Scaling&) const = default;
};

// Each of these is empty where it would change nothing.

Recipe scaling_moves(const Scaling& scaling, std::optional<Layout> layout);
Recipe transposing_moves(const Dims& order);
Recipe padding_moves(const Dims& before, const Dims& after, double value);
Recipe reshaping_moves(const Dims& from, const Dims& to);

/// To an integer type it rounds to the nearest, unless it `truncates`.
Move casting_move(DType dtype, bool truncates = false);
Move slicing_move(const Lines& index, std::string phrase);

}  // namespace fovea
