#pragma once

#include "core/io/streams.h"

namespace fovea {

/// The format of MNIST.
bool starts_like_idx(std::string_view head);
Tensor read_idx(ByteSource& source, const Context& context);

}  // namespace fovea
