#pragma once

#include <string>

#include "core/base/basics.h"

namespace fovea {

/// A block of elements; `stop` is exclusive.
struct Box {
  Dims start;
  Dims stop;

  static Box of_element(const Dims& index);
  static Box of_all(const Dims& dims);
  /// The elements that differ from `index` only along `axis`, within `range`.
  static Box along(const Dims& index, int axis, Range range);

  bool contains(const Dims& index) const;
  /// "[0, 2:5, 1]".
  std::string text() const;

  bool operator==(const Box&) const = default;
};

}  // namespace fovea
