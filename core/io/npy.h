#pragma once

#include "core/io/format.h"
#include "core/io/stored_array.h"
#include "core/io/streams.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// For a code such as `f4`, less its byte order. Refuses one that cannot be read, saying what it holds.
DType numpy_dtype(std::string_view code);

StoredArray read_npy_header(ByteSource& source);

/// The arrays that one or more `np.save` calls have written to a stream. Several are named `0`, `1` and so
/// on, after `prefix`.
std::vector<Entry> npy_entries(const std::function<std::unique_ptr<ByteSource>()>& open,
                               const std::string& prefix);

/// Format versions 1 to 3, in either byte order and memory order.
Tensor read_npy(ByteSource& source, const Context& context);

/// bfloat16, which NumPy lacks, widens to float32.
void write_npy(const Tensor& tensor, AtomicFile& file, const Context& context);

}  // namespace fovea
