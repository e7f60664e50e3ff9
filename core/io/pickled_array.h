#pragma once

#include "core/io/pickle.h"

// NumPy's and JAX's arrays and scalars, from the calls that would rebuild them.
namespace fovea {

/// A byte string in any protocol. It lasts as long as its pickle.
class PickledBytes {
 public:
  explicit PickledBytes(const Pickled& value);

  std::string_view view() const { return view_; }

 private:
  std::shared_ptr<const std::string> decoded_;
  std::string_view view_;
};

bool is_pickled_array(const Pickled& value);
Spec pickled_array_spec(const Pickled& call);
Tensor read_pickled_array(const Pickled& call, const Context& context);

}  // namespace fovea
