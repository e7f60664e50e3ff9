#pragma once

#include <QString>
#include <array>

#include "core/op/call.h"
#include "core/op/param.h"
#include "core/tensor/tensor.h"

// The property tests draw small tensors. These helpers serve the sizes at which `cpu` takes another way.
namespace fovea::test {

inline constexpr std::array kFloatTypes = {DType::float32, DType::float64, DType::float16, DType::bfloat16};

Tensor normals_of(const Dims& dims, DType dtype);
/// From 0 to 255, with many at both ends.
Tensor shades_of(const Dims& dims, DType dtype = DType::uint8);
Tensor with_values_at(const Tensor& tensor, Range places, double value);

/// Calls whose float32 sums would overflow on the way to results that are mostly finite.
std::vector<Call> calls_near_the_largest_float();

/// Empty if `cpu` agrees with `reference` on every instruction set, and with itself on any number of threads.
QString fault_in(const char* op, const std::vector<Tensor>& inputs, const Arguments& arguments);

}  // namespace fovea::test
