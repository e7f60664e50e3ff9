#pragma once

#include "core/offers/profile.h"
#include "core/op/op.h"

// Each serves both `lrn` and `lrn_grad`.
namespace fovea {

Explanation explain_lrn(const Call& call, const Dims& at, const Context& context);
std::vector<Box> lrn_feeds(const Call& call, int input, const Dims& at);
Profile lrn_profile(const Call& call, const Tensor& output, const Dims& at);

}  // namespace fovea
