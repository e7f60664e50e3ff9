#pragma once

#include "core/tensor/values.h"

namespace fovea {

/// A whole tensor in the floating type that an op calculates in. Integers and bools pass through float32.
inline Tensor operands_as(DType dtype, const Tensor& tensor, const Context& context) {
  return cast(cast(tensor, calculated_type(tensor.dtype()), context), dtype, context);
}

}  // namespace fovea
