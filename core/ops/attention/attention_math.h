#pragma once

#include <cmath>

#include "core/op/call.h"
#include "core/ops/attention/attention_map.h"

namespace fovea {

/// The weights as `[layers,N,heads,Q,K]`, and what is wanted of them.
struct AttentionPlan {
  Index layers = 1;
  Index images = 1;
  Index heads = 1;
  Index queries = 0;
  Index keys = 0;
  Index layer = 0;
  Index query = 0;
  Range patches;  ///< Among the keys.
  Heads fusion = Heads::each;
  bool rollout = false;

  /// Of one image.
  FOVEA_HD Index maps() const { return fusion == Heads::each ? heads : 1; }
  FOVEA_HD Index heads_a_map() const { return fusion == Heads::each ? 1 : heads; }
  FOVEA_HD Index head_stride() const { return queries * keys; }
  /// Where a row of a map's first head starts. Maps count through all images.
  FOVEA_HD Index row_start(Index at_layer, Index map, Index row) const {
    return (at_layer * images * heads + map * heads_a_map()) * head_stride() + row * keys;
  }

  /// Takes one more head in. As in NumPy, a NaN wins.
  FOVEA_HD double joined(double so_far, double value) const {
    if (fusion == Heads::mean) return so_far + value;
    return (fusion == Heads::max ? value > so_far : value < so_far) || std::isnan(value) ? value : so_far;
  }
  FOVEA_HD double finished(double all) const {
    return fusion == Heads::mean ? all / static_cast<double>(heads) : all;
  }

  /// `weight_at` takes a flat position.
  template <class WeightAt>
  FOVEA_HD double fused(Index at_layer, Index map, Index row, Index key, WeightAt weight_at) const {
    const Index first = row_start(at_layer, map, row) + key;
    double all = weight_at(first);
    for (Index head = 1; head < heads_a_map(); ++head)
      all = joined(all, weight_at(first + head * head_stride()));
    return finished(all);
  }
};

AttentionPlan attention_plan(const Signature& signature);

}  // namespace fovea
