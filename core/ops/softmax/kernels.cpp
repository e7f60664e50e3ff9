#include "core/ops/softmax/kernels.h"

#include <cmath>
#include "core/base/accurate_sum.h"
#include "core/ops/softmax/softmax.h"

namespace fovea {
SoftmaxKind softmax_kind(const Op& op) {
  const bool logarithm = op.name.starts_with("log");
  if (op.forward.empty()) return logarithm ? SoftmaxKind::log_softmax : SoftmaxKind::softmax;
  return logarithm ? SoftmaxKind::log_softmax_grad : SoftmaxKind::softmax_grad;
}

int softmax_axis(const Signature& signature) {
  const Index axis = signature.options<SoftmaxOptions>().axis.value();
  return static_cast<int>(axis < 0 ? axis + signature.output.shape.rank() : axis);
}

RowGeometry row_geometry(const Signature& signature) {
  const Dims& dims = signature.output.shape.dims();
  const auto axis = dims.begin() + softmax_axis(signature);
  return {element_count({dims.begin(), axis}), *axis, element_count({axis + 1, dims.end()})};
}

RowTotals<double> row_totals(SoftmaxKind kind, const Call& call, Run row) {
  const Tensor& logits = call.inputs[0];
  RowTotals<double> totals{-std::numeric_limits<double>::infinity(), 0, 0};
  for (Index i = 0; i < row.count; ++i) totals.max = std::max(totals.max, operand(logits, row[i]));
  AccurateSum sum;
  for (Index i = 0; i < row.count; ++i) sum.add(std::exp(operand(logits, row[i]) - totals.max));
  totals.sum = sum.value();
  AccurateSum pulled;
  for (Index i = 0; is_gradient(kind) && i < row.count; ++i) {
    pulled.add(operand(call.inputs[1], row[i]) *
               (kind == SoftmaxKind::softmax_grad ? totals.probability(operand(logits, row[i])) : 1));
  }
  totals.pulled = pulled.value();
  return totals;
}

void write_row_plainly(SoftmaxKind kind, const Call& call, Run row, TensorBuilder& out) {
  const RowTotals<double> totals = row_totals(kind, call, row);
  for (Index i = 0; i < row.count; ++i) {
    const double grad = is_gradient(kind) ? operand(call.inputs[1], row[i]) : 0;
    write_value(out, row[i], totals.result(kind, operand(call.inputs[0], row[i]), grad));
  }
}

void softmax_reference(SoftmaxKind kind, const Call& call, TensorBuilder& out, const Context& context) {
  const RowGeometry rows = row_geometry(call);
  context.for_chunks(rows.rows(), items_per_chunk(rows.length), [&](Range chunk) {
    for (Index row = chunk.start; row < chunk.stop; ++row)
      write_row_plainly(kind, call, {rows.row_start(row), rows.length, rows.inner}, out);
  });
}

}  // namespace fovea
