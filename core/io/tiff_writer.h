#pragma once

#include "core/io/streams.h"
#include "core/io/tiff_shape.h"

namespace fovea {

/// Writes `[N,H,W,C]` as N pages with the exact values. 16-bit floats widen to float32, and bools to uint8.
/// `shape` is that of the tensor which the images were cut from, if it is to be noted.
void write_tiff(const Tensor& images, const std::optional<TiffShape>& shape, AtomicFile& file,
                const Context& context);

}  // namespace fovea
