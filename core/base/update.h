#pragma once

#include <type_traits>
#include <utility>

namespace fovea {

/// Stores `value` in `kept`, and tells whether that changed it.
template <class T>
[[nodiscard]] bool update_changes(T& kept, std::type_identity_t<T> value) {
  const bool differs = !(kept == value);
  kept = std::move(value);
  return differs;
}

}  // namespace fovea
