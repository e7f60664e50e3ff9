#pragma once

#include "core/op/op.h"
#include "core/ops/identification.h"

namespace fovea {

Op describe_extract_glimpse();
Op describe_extract_glimpse_grad();
Op describe_retina();
Op describe_periodic_resample();
Op describe_periodic_resample_grad();
Op describe_depth_to_space();
Op describe_space_to_depth();
Op describe_stateless_random_uniform();
Op describe_stateless_random_normal();
Op describe_stateless_truncated_normal();
Op describe_stateless_multinomial();
Op describe_lrn();
Op describe_lrn_grad();
Op describe_softmax();
Op describe_softmax_grad();
Op describe_log_softmax();
Op describe_log_softmax_grad();
Op describe_softsign();
Op describe_softsign_grad();
Op describe_l2_loss();

}  // namespace fovea
