#include "core/ops/attention/attention_rows.h"

#include <algorithm>
#include <numeric>

#include "core/ops/attention/attention_simd.h"
#include "core/simd/block_sums.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

class RowFuser {
 public:
  RowFuser(const AttentionPlan& plan, const Tensor& weights)
      : plan_(plan), weights_(weights), row_(plan.keys) {}

  std::vector<double>& fused(Index layer, Index map, Index row) {
    const Index first = plan_.row_start(layer, map, row);
    if (weights_.dtype() == DType::float64) {
      simd::fuse_heads(plan_, weights_.data<double>() + first, plan_.head_stride(), row_.data());
    } else if (weights_.dtype() == DType::float32) {
      simd::fuse_heads(plan_, weights_.data<float>() + first, plan_.head_stride(), row_.data());
    } else {
      floats_.resize(plan_.heads_a_map() * plan_.keys);
      for (Index head = 0; head < plan_.heads_a_map(); ++head)
        read_values(weights_, {first + head * plan_.head_stride(), plan_.keys}, &floats_[head * plan_.keys]);
      simd::fuse_heads(plan_, floats_.data(), plan_.keys, row_.data());
    }
    return row_;
  }

 private:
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
        simd::add_rows(step.data(), {1, keys, 0, 0}, factor, part);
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

std::vector<double> plain_attention_row(const AttentionPlan& plan, const Tensor& weights, Index map,
                                        const Context& context) {
  const auto row_of = [&](Index layer, Index row) {
    std::vector<double> values(plan.keys);
    for (Index key = 0; key < plan.keys; ++key)
      values[key] = plan.fused(layer, map, row, key, [&](Index flat) { return operand(weights, flat); });
    return values;
  };
  if (!plan.rollout) return row_of(plan.layer, plan.query);
  std::vector<double> shares(plan.keys);
  shares[plan.query] = 1;
  for (Index layer = plan.layer; layer >= 0; --layer) {
    std::vector<double> next(plan.keys);
    for (Index row = 0; row < plan.keys; ++row) {
      context.check();
      if (shares[row] == 0) continue;
      std::vector<double> step = row_of(layer, row);
      step[row] += 1;
      const double factor = shares[row] / std::accumulate(step.begin(), step.end(), 0.0);
      for (Index key = 0; key < plan.keys; ++key) next[key] += factor * step[key];
    }
    shares = std::move(next);
  }
  return shares;
}

}  // namespace fovea
