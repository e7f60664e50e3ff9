#include "core/sampling/filter.h"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

namespace fovea {
namespace {

// Exactly 0 at the other integers, where the sine leaves a trace that would count as a tap.
double sinc(double x) {
  if (x == std::floor(x)) return x == 0 ? 1 : 0;
  return std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
}

}  // namespace

double Filter::operator()(double distance) const {
  if (shape == Shape::box) return distance > -radius && distance <= radius ? 1 : 0;
  const double x = std::abs(distance);
  if (x >= radius) return 0;
  if (shape == Shape::triangle) return 1 - x;
  if (shape == Shape::lanczos) return sinc(x) * sinc(x / radius);
  return x < 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : (((x - 5) * x + 8) * x - 4) * a;
}

std::string Filter::name() const {
  if (shape == Shape::cubic) return fmt::format("cubic with a = {}", a);
  if (shape == Shape::lanczos) return fmt::format("Lanczos with {} lobes", radius);
  return shape == Shape::box ? "box" : "triangle";
}

}  // namespace fovea
