#pragma once

#include "core/io/streams.h"

namespace fovea {

/// Writes `[N,H,W,C]` as N pages with the exact values. 16-bit floats widen to float32, and bools to uint8.
void write_tiff(const Tensor& images, AtomicFile& file, const Context& context);

}  // namespace fovea
