#pragma once

#include "core/io/streams.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// `[1,H,W,C]` with the stored samples: no gamma, no scaling and no added channel. A palette is looked up.
Tensor read_png(ByteSource& source, const Context& context);

/// Writes uint8 or uint16 `[H,W,C]` with one to four channels.
void write_png(const Tensor& image, AtomicFile& file, const Context& context);

}  // namespace fovea
