#pragma once

#include <optional>
#include "core/sampling/separable.h"

namespace fovea::simd {

/// How the mean of 2×2 elements is rounded.
enum class Halving { half_up, half_to_even, half_up_each_way };

/// Nothing unless each output is such a mean.
std::optional<Halving> halving_of(const Separable& plan, DType in, DType out);

/// Outside the prefix.
void halve(const Separable& plan, Halving rounding, const Tensor& in, TensorBuilder& out,
           const Context& context);

}  // namespace fovea::simd
