#pragma once

#include "core/op/op.h"

namespace fovea {

Explanation explain_glimpse(const Call& call, const Dims& at, const Context& context);
Explanation explain_glimpse_grad(const Call& call, const Dims& at, const Context& context);
Explanation explain_retina(const Call& call, const Dims& at, const Context& context);

/// For `extract_glimpse` and `retina`.
std::vector<Box> glimpse_feeds(const Call& call, int input, const Dims& at);
std::vector<Box> glimpse_grad_feeds(const Call& call, int input, const Dims& at);

}  // namespace fovea
