#pragma once

#include <array>
#include <functional>

#include "core/tensor/image_geometry.h"

namespace fovea {

/// In pixels from an image's top left corner, so the first pixel's centre is (0.5, 0.5).
struct Point {
  double x = 0;
  double y = 0;

  Point operator+(Point other) const { return {x + other.x, y + other.y}; }
  Point operator-(Point other) const { return {x - other.x, y - other.y}; }
  Point operator*(double factor) const { return {x * factor, y * factor}; }
  bool operator==(const Point&) const = default;
};

/// The parallelogram of an image that one patch of the output is taken from.
struct Footprint {
  /// Where the patch's own corners lie: top left, top right, bottom right, bottom left.
  std::array<Point, 4> corners;

  static Footprint of(const Window& window);
  static Footprint around(Point centre, double width, double height);
  /// Flipped where `last` lies before `first`.
  static Footprint between(Point first, Point last) {
    return {{first, {last.x, first.y}, last, {first.x, last.y}}};
  }

  /// The patch's top and left edges.
  Point across() const { return corners[1] - corners[0]; }
  Point down() const { return corners[3] - corners[0]; }
  double width() const;
  double height() const;
  Point centre() const { return (corners[0] + corners[2]) * 0.5; }
  bool is_finite() const;
  /// Whether it is neither turned, sheared nor flipped.
  bool is_upright() const;
  /// The smallest block of pixels that holds every pixel whose centre it holds.
  Window bounds() const;
  /// Where a point lies in the patch, from 0 to 1 each way if it is inside.
  Point share_at(Point point) const;

  Footprint shifted(Point by) const;
  /// About its centre; clockwise on the screen.
  Footprint turned(double radians) const;
  /// The opposite corner stays, the sides keep their directions, and none gets shorter than a pixel.
  Footprint stretched(int corner, Point by) const;
  /// The edge from this corner to the next moves freely, and the opposite one stays.
  Footprint sheared(int edge, Point by) const;

  bool operator==(const Footprint&) const = default;
};

/// Visits blocks that together are the image's pixels whose centres the footprint holds.
void for_each_block(const Footprint& footprint, const ImageGeometry& image,
                    const std::function<void(const Window&)>& visit);

/// The share of its area that lies in the image.
double share_inside(const Footprint& footprint, const ImageGeometry& image);

}  // namespace fovea
