#include "core/tensor/box.h"

#include <fmt/format.h>

#include "core/base/text.h"

namespace fovea {

Box Box::of_element(const Dims& index) {
  Box box{index, index};
  for (Index& stop : box.stop) ++stop;
  return box;
}

Box Box::of_all(const Dims& dims) { return {Dims(dims.size(), 0), dims}; }

Box Box::along(const Dims& index, int axis, Range range) {
  Box box = of_element(index);
  box.start[axis] = range.start;
  box.stop[axis] = range.stop;
  return box;
}

bool Box::contains(const Dims& index) const {
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    if (!Range{start[axis], stop[axis]}.contains(index[axis])) return false;
  }
  return true;
}

std::string Box::text() const {
  Lines entries;
  for (std::size_t axis = 0; axis < start.size(); ++axis) {
    const bool single = stop[axis] == start[axis] + 1;
    entries.push_back(single ? std::to_string(start[axis]) : fmt::format("{}:{}", start[axis], stop[axis]));
  }
  return "[" + join(entries, ", ") + "]";
}

}  // namespace fovea
