#pragma once

#include "core/io/pickle.h"

namespace fovea {

inline constexpr std::size_t kMostPickledParts = 200000;

struct PickledPart {
  enum class Kind {
    tensor,  ///< PyTorch's
    array,   ///< NumPy's or JAX's
    holder,  ///< An object with either inside, whose meaning only its class knows
    object,
    plain,  ///< Numbers and text, with any lists and dicts around them
  };

  std::string name;
  Kind kind = Kind::plain;
  const Pickled* value = nullptr;
};

/// All that nested dicts, lists and tuples hold, under dotted names that start with `name`.
std::vector<PickledPart> pickle_contents(const Pickled& root, const std::string& name);

}  // namespace fovea
