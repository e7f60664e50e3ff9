#include "core/sampling/filter.h"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

namespace fovea {
// Exactly 0 at the other integers, where the sine leaves a trace that would count as a tap.
double Filter::sinc(double x) {
  if (x == std::floor(x)) return x == 0 ? 1 : 0;
  return std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
}

std::string Filter::name() const {
  if (shape == Shape::cubic) return fmt::format("cubic with a = {}", a);
  if (shape == Shape::lanczos) return fmt::format("Lanczos with {} lobes", radius);
  return shape == Shape::box ? "box" : "triangle";
}

}  // namespace fovea
