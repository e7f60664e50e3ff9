#pragma once

#include "core/io/pickle.h"

// What the pickle in a PyTorch file says of its tensors.
namespace fovea {

struct TorchStorage {
  std::string key;
  std::string type;  ///< "torch.FloatStorage".
  Index count = 0;

  /// Nothing for a reference to anything else.
  static std::optional<TorchStorage> of(const Pickled& reference);
  /// Refuses a type that cannot be read.
  DType dtype() const;
  Index bytes() const;
};

/// A strided view of a storage.
struct TorchTensor {
  const Pickled* storage = nullptr;  ///< A reference, or a call that holds the storage's own file.
  std::optional<DType> own_dtype;    ///< For a storage of plain bytes.
  Index offset = 0;
  Dims dims;
  Dims strides;
};

bool is_torch_tensor(const Pickled& value);
/// Refuses one that is not dense.
TorchTensor describe_torch_tensor(const Pickled& call);

}  // namespace fovea
