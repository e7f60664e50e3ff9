#include "core/ops/attention/attention_math.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/divisor.h"
#include "gpu/kernels/launch.h"

namespace fovea::gpu {
namespace {

struct DeviceAttention {
  AttentionPlan plan;
  Elements weights;
  Divisor by_keys{plan.keys};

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
      const Division place = attention.by_keys.divide(i);
      Local<double> sum;
      block.each([&](int thread) {
        sum[thread] = 0;
        for (Index key = thread; key < keys; key += kThreads)
          sum[thread] += attention.with_identity(layer, place.quotient, place.remainder, key);
      });
      block.reduce(kThreads, sum, Plus());
      block.each([&](int thread) {
        if (thread == 0) store(scaled + i, load(shares + i) == 0 ? 0 : load(shares + i) / sum[thread]);
      });
    }
  }
};

// A group of threads a key, each taking some of the rows, since a map has too few keys to fill the card.
struct SpreadSharesKernel : PlainKernel {
  static constexpr int kGroup = 8;
  static constexpr int kKeysABlock = kThreads / kGroup;

  DeviceAttention attention;
  Index layer;
  Index count;
  const double* factors;
  double* next;

  FOVEA_DEVICE double part_of(Index i, int lane) const {
    const auto [map, key] = attention.by_keys.divide(i);
    double sum = 0;
    for (Index row = lane; row < attention.plan.keys; row += kGroup) {
      if (const double factor = load(factors + i - key + row); factor != 0)
        sum += factor * attention.with_identity(layer, map, row, key);
    }
    return sum;
  }

  FOVEA_DEVICE void operator()(Team& block, Shared& /*shared*/) const {
    for (Index first = block.index() * kKeysABlock; first < count; first += block.count() * kKeysABlock) {
      Local<double> sum;
      block.each(
          [&](int t) { sum[t] = first + t / kGroup < count ? part_of(first + t / kGroup, t % kGroup) : 0; });
      block.reduce(kGroup, sum, Plus());
      block.each([&](int t) {
        if (t % kGroup == 0 && first + t / kGroup < count) store(next + first + t / kGroup, sum[t]);
      });
    }
  }
};

DeviceArray<double> rolled_out(const DeviceAttention& attention) {
  const AttentionPlan& plan = attention.plan;
  const Index count = plan.images * plan.maps() * plan.keys;
  auto row = DeviceArray<double>::of(count);
  launch_each(count, [attention, shares = row.data()] FOVEA_LAMBDA(Index i) {
    store(shares + i, attention.by_keys.divide(i).remainder == attention.plan.query ? 1.0 : 0.0);
  });
  for (Index layer = plan.layer; layer >= 0; --layer) {
    const auto scaled = DeviceArray<double>::of(count);
    launch(ScaleSharesKernel{{}, attention, layer, count, row.data(), scaled.data()}, count);
    row = DeviceArray<double>::of(count);
    launch(SpreadSharesKernel{{}, attention, layer, count, scaled.data(), row.data()},
           ceil_div(count, SpreadSharesKernel::kKeysABlock));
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
