#include "core/op/explanation.h"

#include <fmt/core.h>

#include <cmath>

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

std::string step_number(double value) { return std::isnan(value) ? "nan" : fmt::format("{:.8g}", value); }

std::string sum_text(Index count, const std::function<std::string(Index)>& term) {
  constexpr Index kMostShown = 6;
  if (count == 0) return "0";
  Lines terms;
  for (Index i = 0; i < (count > kMostShown ? 3 : count); ++i) terms.push_back(term(i));
  if (count > kMostShown) terms.insert(terms.end(), {fmt::format("… {} more …", count - 4), term(count - 1)});
  return join(terms, " + ");
}

}  // namespace fovea
