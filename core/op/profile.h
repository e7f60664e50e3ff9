#pragma once

#include "core/op/offers.h"
#include "core/tensor/values.h"

namespace fovea {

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
