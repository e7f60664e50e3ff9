#pragma once

#include "core/op/op.h"
#include "core/ops/softmax/softmax_math.h"
#include "core/tensor/values.h"

namespace fovea {

SoftmaxKind softmax_kind(const Op& op);

/// Counted from the front.
int softmax_axis(const Signature& signature);
RowGeometry row_geometry(const Signature& signature);

/// In float64.
RowTotals<double> row_totals(SoftmaxKind kind, const Call& call, Run row);

void write_row_plainly(SoftmaxKind kind, const Call& call, Run row, TensorBuilder& out);

void softmax_reference(SoftmaxKind kind, const Call& call, TensorBuilder& out, const Context& context);
void softmax_cpu(SoftmaxKind kind, const Call& call, TensorBuilder& out, const Context& context);

}  // namespace fovea
