#include <algorithm>
#include <array>
#include "core/ops/attention/attention_math.h"
#include "gpu/kernels/divisor.h"
#include "gpu/kernels/launch.h"
#include "gpu/kernels/readers.h"

namespace fovea::gpu {

// A rollout passes the query's row down through the layers, one after another. So all that it can do at once
// comes first: fusing the heads, and summing each row.
namespace {

template <class Reader>
FOVEA_DEVICE double fused_weight(const AttentionPlan& plan, const Reader& read, Index layer, Index map,
                                 Index row, Index key) {
  return plan.fused(layer, map, row, key,
                    [&](Index flat) { return read(static_cast<typename Reader::Offset>(flat)); });
}

// A warp a row of [layers, maps, keys].
template <class Reader>
struct FuseRowsKernel : PlainKernel {
  static constexpr int kRowsABlock = kThreads / kWarpThreads;

  AttentionPlan plan;
  Reader read;
  Index rows;
  double* fused;  ///< Null where a map has one head.
  double* sums;   ///< With the identity's 1.
  Divisor rows_a_map{plan.keys};

  FOVEA_DEVICE double fuse_share(Index number, int lane) const {
    const auto [map, row] = rows_a_map.divide(number);
    double sum = 0;
    for (Index key = lane; key < plan.keys; key += kWarpThreads) {
      // Maps count on through the layers.
      const double weight = fused_weight(plan, read, 0, map, row, key);
      if (fused) store(fused + number * plan.keys + key, weight);
      sum += weight + (key == row ? 1 : 0);
    }
    return sum;
  }

  FOVEA_DEVICE void operator()(Team& block, Shared& /*shared*/) const {
    for (Index first = block.index() * kRowsABlock; first < rows; first += block.count() * kRowsABlock) {
      const auto row_of = [&](int t) { return first + t / kWarpThreads; };
      Local<double> sum;
      block.each([&](int t) { sum[t] = row_of(t) < rows ? fuse_share(row_of(t), t % kWarpThreads) : 0; });
      block.reduce(kWarpThreads, sum, Plus());
      block.each([&](int t) {
        if (t % kWarpThreads == 0 && row_of(t) < rows) store(sums + row_of(t), sum[t]);
      });
    }
  }
};

// A row whose share is 0 counts for nothing, whatever it holds. Only its factor is -0.
FOVEA_DEVICE double over_sum(double share, const double* sum) {
  return share == 0 ? -0.0 : share / load(sum) + 0.0;
}
FOVEA_DEVICE bool has_no_share(double factor) { return factor == 0 && std::signbit(factor); }

// A block takes a strip of keys of one map, and each of its warps some of the rows.
template <class Reader>
struct SpreadSharesKernel {
  static constexpr int kThreads = 1024;
  static constexpr int kWarps = kThreads / kWarpThreads;
  struct Shared {
    std::array<double, kThreads> parts;
  };

  Reader read;
  Index first_row;  ///< Of this layer.
  Index maps;
  Index keys;
  const double* factors;
  const double* next_sums;  ///< Null in the last step.
  double* next;
  Divisor strips{ceil_div(keys, kWarpThreads)};

  FOVEA_DEVICE double part_of(Index map, Index key, int warp) const {
    double sum = 0;
    for (Index row = warp; row < keys; row += kWarps) {
      const double factor = load(factors + map * keys + row);
      const double weight =
          read(static_cast<typename Reader::Offset>((first_row + map * keys + row) * keys + key));
      sum += has_no_share(factor) ? 0 : factor * (weight + (row == key ? 1 : 0));
    }
    return sum;
  }

  FOVEA_DEVICE void operator()(ThreadBlock<kThreads>& block, Shared& shared) const {
    for (Index item = block.index(); item < maps * strips.value(); item += block.count()) {
      const Division strip = strips.divide(item);
      const auto key_of = [&](int t) { return strip.remainder * kWarpThreads + t % kWarpThreads; };
      block.each([&](int t) {
        store(&shared.parts[t], key_of(t) < keys ? part_of(strip.quotient, key_of(t), t / kWarpThreads) : 0);
      });
      block.barrier();
      block.each([&](int t) {
        if (t >= kWarpThreads || key_of(t) >= keys) return;
        double share = 0;
        for (int warp = 0; warp < kWarps; ++warp) share += load(&shared.parts[warp * kWarpThreads + t]);
        const Index at = strip.quotient * keys + key_of(t);
        store(next + at, next_sums ? over_sum(share, next_sums + at) : share);
      });
      block.barrier();
    }
  }
};

DeviceArray<double> rolled_out(const AttentionPlan& plan, const DeviceTensor& weights) {
  const Index maps = plan.images * plan.maps();
  const Index count = maps * plan.keys;
  const Index rows = (plan.layer + 1) * count;
  const auto sums = DeviceArray<double>::of(rows);
  const bool fuses = plan.heads_a_map() > 1;
  const DeviceTensor fused = fuses ? DeviceTensor::of(DType::float64, rows * plan.keys) : weights;
  DoubleReaders::visit(weights, true, 0, [&]<class Reader>(Reader read) {
    launch(FuseRowsKernel<Reader>{{}, plan, read, rows, fuses ? fused.data<double>() : nullptr, sums.data()},
           ceil_div(rows, FuseRowsKernel<Reader>::kRowsABlock));
  });
  auto row = DeviceArray<double>::of(count);
  launch_each(count, [keys = Divisor(plan.keys), query = plan.query, own = sums.data() + plan.layer * count,
                      factors = row.data()] FOVEA_LAMBDA(Index i) {
    store(factors + i, over_sum(keys.divide(i).remainder == query ? 1 : 0, own + i));
  });
  DoubleReaders::visit(fused, true, 0, [&]<class Reader>(Reader read) {
    for (Index layer = plan.layer; layer >= 0; --layer) {
      const auto next = DeviceArray<double>::of(count);
      const double* next_sums = layer > 0 ? sums.data() + (layer - 1) * count : nullptr;
      const SpreadSharesKernel<Reader> kernel{read,       layer * count, maps,       plan.keys,
                                              row.data(), next_sums,     next.data()};
      launch(kernel, maps * kernel.strips.value());
      row = next;
    }
  });
  return row;
}

}  // namespace

void launch_attention_map(const Launch& call) {
  const AttentionPlan plan = attention_plan(call.signature);
  const DeviceArray<double> held = plan.rollout ? rolled_out(plan, call.inputs[0]) : DeviceArray<double>();
  launch_each(call.out.size, [plan, read = AnyReader(call.inputs[0]), patches = Divisor(plan.patches.size()),
                              rows = held.data(), out = Floats(call.out)] FOVEA_LAMBDA(Index i) {
    const auto [map, patch] = patches.divide(i);
    const Index key = plan.patches.start + patch;
    out.put(i, plan.rollout ? load(rows + map * plan.keys + key)
                            : fused_weight(plan, read, plan.layer, map, plan.query, key));
  });
}

Launchers attention_launchers() { return {{"attention_map", launch_attention_map}}; }

}  // namespace fovea::gpu
