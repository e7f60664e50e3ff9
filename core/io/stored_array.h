#pragma once

#include "core/io/streams.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// How a file lays out an array's bytes.
struct StoredArray {
  DType dtype = DType::float32;
  Dims dims;
  bool big_endian = false;
  bool column_major = false;
  ImageAxes axes = ImageAxes::unknown;

  Spec spec() const { return {dtype, Shape(dims), axes}; }
  /// A double, so that no claimed shape overflows.
  double bytes() const;
};

/// Checks that the source and the memory limit hold the array before allocating it.
Tensor read_stored_array(ByteSource& source, const StoredArray& array, const Context& context);

}  // namespace fovea
