#pragma once

#include <cmath>
#include <string>

namespace fovea {

/// A weight for each distance from the sample.
struct Filter {
  enum class Shape { box, triangle, cubic, lanczos };
  Shape shape = Shape::triangle;
  double radius = 1;
  double a = 0;  ///< The cubic's slope at 1 (Keys 1981).

  static Filter box() { return {Shape::box, 0.5}; }
  static Filter triangle() { return {}; }
  static Filter cubic(double a) { return {Shape::cubic, 2, a}; }
  static Filter lanczos(double lobes) { return {Shape::lanczos, lobes}; }

  double operator()(double distance) const {
    if (shape == Shape::box) return distance > -radius && distance <= radius ? 1 : 0;
    const double x = std::abs(distance);
    if (x >= radius) return 0;
    if (shape == Shape::triangle) return 1 - x;
    if (shape == Shape::lanczos) return sinc(x) * sinc(x / radius);
    return x < 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : (((x - 5) * x + 8) * x - 4) * a;
  }
  static double sinc(double x);
  /// "cubic with a = -0.75".
  std::string name() const;
};

}  // namespace fovea
