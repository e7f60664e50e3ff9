#pragma once

#include "core/op/op.h"

namespace fovea {

/// Refuses a row with NaN, +inf or no finite logit.
void check_logits(const Call& call, const Context& context);

/// The running sum of exp(logit - row max).
std::vector<double> running_weights(const Tensor& logits, Index row);

/// The score of each class for one sample, counted through all rows.
std::vector<float> gumbel_scores(const Call& call, Index sample);

/// The last of the classes with the highest score, as in TensorFlow.
Index gumbel_winner(const std::vector<float>& scores);

void multinomial_reference(const Call& call, TensorBuilder& out, const Context& context);
void multinomial_cpu(const Call& call, TensorBuilder& out, const Context& context);

}  // namespace fovea
