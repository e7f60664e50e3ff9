#pragma once

#include "core/op/call.h"
#include "core/ops/boxes/box_samples.h"

namespace fovea {

/// Whether the images are many planes that the boxes read several times over.
bool suits_channel_blocks(const BoxRule& rule);

/// Takes a cache line's worth of channels through all boxes at once, so that those channels stay in the
/// cache. Samples outside the image are left 0.
template <class Lane>
void sample_channel_blocks(const Call& call, TensorBuilder& out, const Context& context);

}  // namespace fovea
