#pragma once

#include "core/io/streams.h"

// libpng knows no animation, so each frame is handed to it as a PNG of its own.
namespace fovea {

/// Reads as far as the first pixels.
bool is_animated_png(ByteSource& source);

/// `[frames,H,W,C]`, with the samples that `read_png` gives.
Tensor read_animated_png(ByteSource& source, const Context& context);

}  // namespace fovea
