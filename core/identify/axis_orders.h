#pragma once

#include "core/base/context.h"
#include "core/tensor/index_map.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// The orders for `transpose` that turn `from` into `to`, apart from axes of length 1. The plainest come
/// first.
std::vector<Dims> axis_orders(const Dims& from, const Dims& to);

/// The same for any shape.
std::vector<Dims> every_axis_order(const Dims& from);

Dims permuted(const Dims& dims, const Dims& order);

/// From the flat positions of the transposed tensor to its own.
IndexMap transposed_map(const Dims& dims, const Dims& order);

/// One tensor in the shape of another.
struct Aligned {
  Tensor tensor;  ///< Null if no order of its axes gives that shape.
  Dims order;
  bool is_reordered = false;  ///< Beyond its axes of length 1.
  std::string remark;         ///< Empty if the shapes were equal.
};

/// Of several orders, it takes the one that brings the values nearest. Equal shapes are reordered only if the
/// values have nothing in common as they are, and much in the other order.
Aligned aligned_with(const Tensor& a, const Tensor& b, const Context& context = {});

}  // namespace fovea
