#pragma once

#include <functional>

#include "core/op/call.h"

namespace fovea {

/// One query's attention to an image's patches.
struct QueryAttention {
  Tensor maps;  ///< As the op gives them.
  /// For each map, the share of the weight that goes to keys which are no patches.
  std::vector<double> left_out;
};

struct AttentionLayout {
  Index layers = 1;
  Index layer = 0;
  Index heads = 1;
  Index query = 0;
  Index first_patch = 0;  ///< Among the keys.
  bool is_self = false;   ///< Whether the queries are the keys, so that a patch can be the query.
};

/// Of an op whose output is `[N,maps,h,w]`: how much one query attends to each patch.
struct AttentionOffer {
  std::string query_parameter;
  std::string layer_parameter;
  Arguments mean_of_heads;
  Arguments each_head;
  std::function<AttentionLayout(const Signature&)> layout;
  std::function<QueryAttention(const Call&, Index query, const Context&)> attend;
  /// Whether a tensor could be its input, going by a few of the values.
  std::function<bool(const Tensor&)> recognises;
  /// Parameters for weights that belong to an image of this height and width, besides those `given`.
  std::function<Arguments(const Spec& weights, Index height, Index width, const Arguments& given)> suit_image;
};

}  // namespace fovea
