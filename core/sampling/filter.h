#pragma once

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

  double operator()(double distance) const;
  /// "cubic with a = -0.75".
  std::string name() const;
};

}  // namespace fovea
