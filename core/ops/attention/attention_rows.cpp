#include "core/ops/attention/attention_rows.h"

#include <algorithm>
#include <numeric>

#include "core/tensor/values.h"

namespace fovea {
namespace {

class RowFuser {
 public:
  RowFuser(const AttentionPlan& plan, const Tensor& weights)
      : plan_(plan), weights_(weights), row_(plan.keys) {}

  std::vector<double>& fused(Index layer, Index map, Index row) {
    for (Index head = 0; head < plan_.heads_a_map(); ++head) {
      const Run run{plan_.row_start(layer, map, row) + head * plan_.head_stride(), plan_.keys};
      weights_.dtype() == DType::float64 ? take(head, weights_.data<double>() + run.first)
                                         : take(head, floats_of(weights_, run, floats_));
    }
    for (double& value : row_) value = plan_.finished(value);
    return row_;
  }

 private:
  template <class Real>
  void take(Index head, const Real* values) {
    const AttentionPlan plan = plan_;
    double* row = row_.data();
    if (head == 0) return void(std::copy_n(values, plan.keys, row));
    for (Index key = 0; key < plan.keys; ++key) row[key] = plan.joined(row[key], values[key]);
  }

  const AttentionPlan& plan_;
  const Tensor& weights_;
  std::vector<double> row_;
  Scratch<float> floats_;
};

// `rows` times one layer. A row of the layer that has no share is not read.
std::vector<double> through_layer(const AttentionPlan& plan, const Tensor& weights, Index layer, Range maps,
                                  const std::vector<double>& rows, const Context& context) {
  const Index keys = plan.keys;
  const Index height = std::max<Index>(32, items_per_chunk(keys * plan.heads_a_map()));
  const Index bands = ceil_div(keys, height);
  std::vector<double> parts(maps.size() * bands * keys);
  context.for_chunks(maps.size() * bands, items_per_chunk(std::min(height, keys) * keys), [&](Range chunk) {
    RowFuser fuser(plan, weights);
    for (Index i = chunk.start; i < chunk.stop; ++i) {
      double* part = &parts[i * keys];
      for (Index row = i % bands * height; row < std::min(keys, (i % bands + 1) * height); ++row) {
        const double share = rows[i / bands * keys + row];
        if (share == 0) continue;
        std::vector<double>& step = fuser.fused(layer, maps.start + i / bands, row);
        step[row] += 1;
        const double factor = share / std::reduce(step.begin(), step.end());
        for (Index key = 0; key < keys; ++key) part[key] += factor * step[key];
      }
    }
  });
  std::vector<double> next(rows.size());
  for (Index i = 0; i < maps.size() * bands; ++i) {
    for (Index key = 0; key < keys; ++key) next[i / bands * keys + key] += parts[i * keys + key];
  }
  return next;
}

}  // namespace

std::vector<double> attention_rows(const AttentionPlan& plan, const Tensor& weights, Range maps,
                                   const Context& context) {
  std::vector<double> rows(maps.size() * plan.keys);
  RowFuser fuser(plan, weights);
  for (Index i = 0; i < maps.size(); ++i) {
    plan.rollout
        ? void(rows[i * plan.keys + plan.query] = 1)
        : void(std::ranges::copy(fuser.fused(plan.layer, maps.start + i, plan.query), &rows[i * plan.keys]));
  }
  for (Index layer = plan.layer; plan.rollout && layer >= 0; --layer) {
    rows = through_layer(plan, weights, layer, maps, rows, context.unreported());
    context.report(1 - static_cast<double>(layer) / static_cast<double>(plan.layer + 1));
  }
  return rows;
}

}  // namespace fovea
