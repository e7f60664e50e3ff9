#pragma once

#include "core/tensor/difference.h"

namespace fovea {

enum class Metric { absolute, relative, ulp };

/// Each element's error, in the shape of `got`: 0 where both are NaN or the same infinity, and NaN where only
/// one is NaN. An ULP is that of the narrower floating type, and 1 between integers.
Tensor error_map(const Tensor& got, const Tensor& want, Metric metric, const Context& context = {});

/// The flat positions of up to `most` mismatches from `first` on.
Dims find_mismatches(const Tensor& got, const Tensor& want, Tolerance tolerance, Index first, Index most,
                     const Context& context = {});

}  // namespace fovea
