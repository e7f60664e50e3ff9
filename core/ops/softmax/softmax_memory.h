#pragma once

#include <atomic>
#include "core/element/dtype.h"
#include "core/ops/softmax/softmax_math.h"
#include "core/simd/stores.h"

namespace fovea::simd {

/// Arrays of one shape and one floating type. For the forward ops, `grad` is the logits again.
struct SoftmaxMemory {
  DType dtype;
  const std::byte* logits;
  const std::byte* grad;
  std::byte* out;
  std::atomic<bool>* met_large_pull;  ///< Set once a row's sum of gradients is not below `kLargePull`.
  Stores stores = Stores::cached;     ///< Streamed ones need whole cache lines.

  SoftmaxMemory from(Index first) const {
    const Index bytes = first * size_of(dtype);
    return {dtype, logits + bytes, grad + bytes, out + bytes, met_large_pull, stores};
  }
};

}  // namespace fovea::simd
