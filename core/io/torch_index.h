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
  std::string name;
  std::string problem;  ///< Why it cannot be read, if it cannot.
  std::string storage;
  DType dtype = DType::float32;
  Index offset = 0;
  Dims dims;
  Dims strides;
};

/// The tensors within nested dicts, lists and tuples, under dotted names. Other objects are skipped.
std::vector<TorchTensor> torch_tensors(const Pickled& root);

}  // namespace fovea
