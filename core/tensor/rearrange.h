#pragma once

#include "core/base/context.h"
#include "core/tensor/index_map.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// out[i] = in[map.source(i)], for tensors of one element type.
void gather(const Tensor& in, const IndexMap& map, TensorBuilder& out, const Context& context);

/// The same, element by element.
void gather_plainly(const Tensor& in, const IndexMap& map, TensorBuilder& out, const Context& context);

/// Axis `i` of the result is axis `order[i]` of the tensor.
Tensor transposed(const Tensor& tensor, const Dims& order, const Context& context);

/// out[map.source(i)] = in[i], for a map that is a permutation.
void scatter(const Tensor& in, const IndexMap& map, TensorBuilder& out, const Context& context);

}  // namespace fovea
