#pragma once

#include "core/io/stored_array.h"
#include "core/io/streams.h"
#include "core/tensor/tensor.h"

namespace fovea {

StoredArray read_npy_header(ByteSource& source);

/// Format versions 1 to 3, in either byte order and memory order.
Tensor read_npy(ByteSource& source, const Context& context);

/// bfloat16, which NumPy lacks, widens to float32.
void write_npy(const Tensor& tensor, AtomicFile& file, const Context& context);

}  // namespace fovea
