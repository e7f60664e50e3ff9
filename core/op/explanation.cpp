#include "core/op/explanation.h"

#include <fmt/core.h>

#include <cmath>

namespace fovea {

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
