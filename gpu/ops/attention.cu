#include "core/ops/attention/attention_math.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/divisor.h"
#include "gpu/kernels/launch.h"

namespace fovea::gpu {
namespace {

struct DeviceAttention {
  AttentionPlan plan;
  Elements weights;

  FOVEA_DEVICE double at(Index layer, Index map, Index row, Index key) const {
    return plan.fused(layer, map, row, key, [this](Index flat) { return weights.operand(flat); });
  }
  FOVEA_DEVICE double with_identity(Index layer, Index map, Index row, Index key) const {
    return at(layer, map, row, key) + (row == key ? 1 : 0);
  }
};

// A block a row: its share becomes the share over the row's sum.
struct ScaleSharesKernel : PlainKernel {
  DeviceAttention attention;
  Index layer;
  Index count;
  const double* shares;
  double* scaled;

  FOVEA_DEVICE void operator()(Team& block, Shared& /*shared*/) const {
    const Index keys = attention.plan.keys;
    for (Index i = block.index(); i < count; i += block.count()) {
      Local<double> sum;
      block.each([&](int thread) {
        sum[thread] = 0;
        for (Index key = thread; key < keys; key += kThreads)
          sum[thread] += attention.with_identity(layer, i / keys, i % keys, key);
      });
      block.reduce<kThreads>(sum, Plus());
      block.each([&](int thread) {
        if (thread == 0) store(scaled + i, load(shares + i) == 0 ? 0 : load(shares + i) / sum[thread]);
      });
    }
  }
};

DeviceArray<double> rolled_out(const DeviceAttention& attention) {
  const AttentionPlan& plan = attention.plan;
  const Index count = plan.images * plan.maps() * plan.keys;
  auto row = DeviceArray<double>::of(count);
  launch_each(count, [plan, shares = row.data()] FOVEA_LAMBDA(Index i) {
    store(shares + i, i % plan.keys == plan.query ? 1.0 : 0.0);
  });
  for (Index layer = plan.layer; layer >= 0; --layer) {
    const auto scaled = DeviceArray<double>::of(count);
    launch(ScaleSharesKernel{{}, attention, layer, count, row.data(), scaled.data()}, count);
    row = DeviceArray<double>::of(count);
    launch_each(count, [attention, layer, factors = scaled.data(), next = row.data()] FOVEA_LAMBDA(Index i) {
      const Index keys = attention.plan.keys;
      double sum = 0;
      for (Index row = 0; row < keys; ++row) {
        if (const double factor = load(factors + i / keys * keys + row); factor != 0)
          sum += factor * attention.with_identity(layer, i / keys, row, i % keys);
      }
      store(next + i, sum);
    });
  }
  return row;
}

}  // namespace

void launch_attention_map(const Launch& call) {
  const DeviceAttention attention{attention_plan(call.signature), Elements(call.inputs[0])};
  const DeviceArray<double> held = attention.plan.rollout ? rolled_out(attention) : DeviceArray<double>();
  launch_each(call.out.size, [attention, patches = Divisor(attention.plan.patches.size()), rows = held.data(),
                              out = Floats(call.out)] FOVEA_LAMBDA(Index i) {
    const AttentionPlan& plan = attention.plan;
    const auto [map, patch] = patches.divide(i);
    const Index key = plan.patches.start + patch;
    out.put(i, plan.rollout ? load(rows + map * plan.keys + key)
                            : attention.at(plan.layer, map, plan.query, key));
  });
}

Launchers attention_launchers() { return {{"attention_map", launch_attention_map}}; }

}  // namespace fovea::gpu
