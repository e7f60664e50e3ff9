#include "core/ops/softmax/kernels.h"

#include <cmath>
#include "core/base/accurate_sum.h"
#include "core/ops/softmax/softmax.h"
#include "core/ops/softmax/softmax_simd.h"

namespace fovea {
namespace {

// With fewer rows side by side than this, a lane a row would leave most of a vector idle.
constexpr Index kLeastColumns = 4;

void rows_cpu(SoftmaxKind kind, const Call& call, const RowGeometry& rows, TensorBuilder& out,
              const Context& context) {
  context.for_chunks(rows.rows(), items_per_chunk(rows.length), [&](Range chunk) {
    Scratch<float> logits;
    Scratch<float> grad;
    const Index together = rows.inner == 1 ? chunk.size() : 1;
    for (Index row = chunk.start; row < chunk.stop; row += together) {
      const Run run{rows.row_start(row), together * rows.length, rows.inner};
      FloatTarget target(out, run);
      simd::softmax_rows(kind,
                         {floats_of(call.inputs[0], run, logits),
                          is_gradient(kind) ? floats_of(call.inputs[1], run, grad) : nullptr, target.data()},
                         together, rows.length);
      target.commit();
    }
  });
}

// Strips of adjacent rows are worked on in place, or packed where they must be converted.
void columns_cpu(SoftmaxKind kind, const Call& call, const RowGeometry& rows, TensorBuilder& out,
                 const Context& context) {
  const bool in_place =
      std::ranges::all_of(call.inputs, [](const Tensor& input) { return input.dtype() == DType::float32; });
  const Index strip = std::min(rows.inner, in_place || rows.length <= 1024 ? simd::kWidestStrip : 128);
  const Index strips = ceil_div(rows.inner, strip);
  context.for_chunks(rows.outer * strips, items_per_chunk(strip * rows.length), [&](Range chunk) {
    Scratch<float> logits(in_place ? 0 : strip * rows.length);
    Scratch<float> grad(is_gradient(kind) ? logits.size() : 0);
    Scratch<float> result(logits.size());
    for (Index item = chunk.start; item < chunk.stop; ++item) {
      const Index left = item % strips * strip;
      const Index width = std::min(strip, rows.inner - left);
      const Index first = item / strips * rows.length * rows.inner + left;
      if (in_place) {
        simd::softmax_columns(kind,
                              {call.inputs[0].data<float>() + first, call.inputs.back().data<float>() + first,
                               out.data<float>() + first},
                              width, rows.length, rows.inner);
        continue;
      }
      const Run starts{first, strips == 1 ? 1 : rows.length, rows.inner};
      const Index piece = strips == 1 ? rows.length * width : width;
      for (Index i = 0; i < starts.count; ++i) {
        read_values(call.inputs[0], {starts[i], piece}, &logits[i * piece]);
        if (!grad.empty()) read_values(call.inputs[1], {starts[i], piece}, &grad[i * piece]);
      }
      simd::softmax_columns(kind, {logits.data(), grad.data(), result.data()}, width, rows.length, width);
      for (Index i = 0; i < starts.count; ++i) write_values(out, {starts[i], piece}, &result[i * piece]);
    }
  });
}

}  // namespace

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

void softmax_reference(SoftmaxKind kind, const Call& call, TensorBuilder& out, const Context& context) {
  const RowGeometry rows = row_geometry(call);
  context.for_chunks(rows.rows(), items_per_chunk(rows.length), [&](Range chunk) {
    for (Index row = chunk.start; row < chunk.stop; ++row) {
      const Run run{rows.row_start(row), rows.length, rows.inner};
      const RowTotals<double> totals = row_totals(kind, call, run);
      for (Index i = 0; i < run.count; ++i) {
        const double grad = is_gradient(kind) ? operand(call.inputs[1], run[i]) : 0;
        write_value(out, run[i], totals.result(kind, operand(call.inputs[0], run[i]), grad));
      }
    }
  });
}

void softmax_cpu(SoftmaxKind kind, const Call& call, TensorBuilder& out, const Context& context) {
  if (out.dtype() == DType::float64) return softmax_reference(kind, call, out, context);
  const RowGeometry rows = row_geometry(call);
  (rows.inner < kLeastColumns ? rows_cpu : columns_cpu)(kind, call, rows, out, context);
}

}  // namespace fovea
