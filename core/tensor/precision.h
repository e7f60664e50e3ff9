#pragma once

#include "core/base/context.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// The narrowest floating type that holds all its values, and so the one that they were likely computed in. A
/// few values, or small whole numbers, prove nothing and leave the tensor its own type.
DType precision_of(const Tensor& tensor, const Context& context = {});

/// The most that rounding to this type changes a value, as a share of it; 0 for an integer type.
double rounding_unit(DType dtype);

}  // namespace fovea
