#pragma once

#include <functional>

#include "core/op/call.h"
#include "core/tensor/values.h"

namespace fovea {

/// The picked element's neighbourhood, input beside output.
struct Profile {
  std::string axis;   ///< What the positions count: "channel".
  Index first = 0;    ///< The position of the first value; a long row is shown only in part.
  Index picked = -1;  ///< The position to mark, if any.
  Range window;       ///< The positions that the picked element is calculated from.
  std::vector<double> input;
  std::vector<double> output;
  std::string output_name = "output";
};

/// The function that an op applies to each element, and the picked element's point on it.
struct Curve {
  std::function<double(double)> at;
  double x = 0;
  std::string name;
};

/// Plots beside the explanation of an element.
struct ProfileOffer {
  std::function<Profile(const Call&, const Tensor& output, const Dims& at)> profile;
  std::function<Curve(const Call&, const Dims& at)> curve;  ///< Optional.
};

/// The part of a line around position `picked`, from an input and an output that store it alike.
inline Profile profile_along(const Tensor& input, const Tensor& output, Run line, Index picked, Range window,
                             std::string axis) {
  constexpr Index kMostShown = 256;
  const Index count = std::min(line.count, kMostShown);
  const Index first = std::clamp<Index>(picked - count / 2, 0, line.count - count);
  const Run shown{line[first], count, line.stride};
  return {std::move(axis), first, picked, window, read_operands(input, shown), read_operands(output, shown)};
}

}  // namespace fovea
