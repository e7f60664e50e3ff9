#pragma once

#include "core/ops/attention/attention_math.h"

namespace fovea {

/// The query's attention to every key, for some maps one after the other. A rollout goes back from its last
/// layer one row at a time, and so never multiplies two matrices.
std::vector<double> attention_rows(const AttentionPlan& plan, const Tensor& weights, Range maps,
                                   const Context& context);

/// One of them by the definition.
std::vector<double> plain_attention_row(const AttentionPlan& plan, const Tensor& weights, Index map,
                                        const Context& context);

}  // namespace fovea
