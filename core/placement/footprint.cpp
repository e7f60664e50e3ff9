#include "core/placement/footprint.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace fovea {
namespace {

using Polygon = std::vector<Point>;

double cross(Point a, Point b) { return a.x * b.y - a.y * b.x; }

// The pixels whose centres lie from `start` up to `stop`.
Range pixels_between(double start, double stop) {
  const auto first_from = [](double edge) {
    return static_cast<Index>(std::ceil(std::clamp(edge, -0x1p61, 0x1p61) - 0.5));
  };
  return {first_from(start), first_from(stop)};
}

// The part where `depth` is not negative.
Polygon clipped(const Polygon& polygon, const std::function<double(Point)>& depth) {
  Polygon kept;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Point from = polygon[i];
    const Point to = polygon[(i + 1) % polygon.size()];
    if (depth(from) >= 0) kept.push_back(from);
    if ((depth(from) >= 0) != (depth(to) >= 0))
      kept.push_back(from + (to - from) * (depth(from) / (depth(from) - depth(to))));
  }
  return kept;
}

double area_of(const Polygon& polygon) {
  double twice = 0;
  for (std::size_t i = 2; i < polygon.size(); ++i)
    twice += cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]);
  return std::abs(twice) / 2;
}

Range pixels_on_line(const Footprint& footprint, double y) {
  double left = INFINITY;
  double right = -INFINITY;
  for (std::size_t i = 0; i < 4; ++i) {
    const Point from = footprint.corners[i];
    const Point to = footprint.corners[(i + 1) % 4];
    if ((from.y <= y) == (to.y <= y)) continue;
    const double x = std::lerp(from.x, to.x, (y - from.y) / (to.y - from.y));
    left = std::min(left, x);
    right = std::max(right, x);
  }
  return pixels_between(left, right);
}

}  // namespace

Footprint Footprint::of(const Window& window) {
  const auto at = [](Index x, Index y) { return Point{static_cast<double>(x), static_cast<double>(y)}; };
  const auto& [rows, columns] = window;
  return {{at(columns.start, rows.start), at(columns.stop, rows.start), at(columns.stop, rows.stop),
           at(columns.start, rows.stop)}};
}

Footprint Footprint::around(Point centre, double width, double height) {
  return Footprint{{Point{0, 0}, {width, 0}, {width, height}, {0, height}}}.shifted(
      centre - Point{width, height} * 0.5);
}

double Footprint::width() const { return std::hypot(across().x, across().y); }

double Footprint::height() const { return std::hypot(down().x, down().y); }

bool Footprint::is_finite() const {
  return std::ranges::all_of(corners, [](Point corner) { return std::isfinite(corner.x + corner.y); });
}

bool Footprint::is_upright() const {
  return across().y == 0 && down().x == 0 && across().x >= 0 && down().y >= 0;
}

Window Footprint::bounds() const {
  const auto [top, bottom] = std::ranges::minmax(corners, {}, &Point::y);
  const auto [left, right] = std::ranges::minmax(corners, {}, &Point::x);
  return {pixels_between(top.y, bottom.y), pixels_between(left.x, right.x)};
}

Point Footprint::share_at(Point point) const {
  const double area = cross(across(), down());
  return {cross(point - corners[0], down()) / area, cross(across(), point - corners[0]) / area};
}

Footprint Footprint::shifted(Point by) const {
  Footprint moved = *this;
  for (Point& corner : moved.corners) corner = corner + by;
  return moved;
}

Footprint Footprint::turned(double radians) const {
  Footprint moved = *this;
  for (Point& corner : moved.corners) {
    const Point arm = corner - centre();
    corner = centre() + arm * std::cos(radians) + Point{-arm.y, arm.x} * std::sin(radians);
  }
  return moved;
}

Footprint Footprint::stretched(int corner, Point by) const {
  const Point to = share_at(corners[corner] + by);
  if (!std::isfinite(to.x + to.y)) return *this;
  Point first{0, 0};
  Point last{1, 1};
  corner == 0 || corner == 3 ? first.x = std::min(to.x, 1 - 1 / width())
                             : last.x = std::max(to.x, 1 / width());
  corner < 2 ? first.y = std::min(to.y, 1 - 1 / height()) : last.y = std::max(to.y, 1 / height());
  const auto at = [this](double x, double y) { return corners[0] + across() * x + down() * y; };
  return {{at(first.x, first.y), at(last.x, first.y), at(last.x, last.y), at(first.x, last.y)}};
}

Footprint Footprint::sheared(int edge, Point by) const {
  Footprint moved = *this;
  for (const int corner : {edge, (edge + 1) % 4}) moved.corners[corner] = corners[corner] + by;
  return moved;
}

void for_each_block(const Footprint& footprint, const ImageGeometry& image,
                    const std::function<void(const Window&)>& visit) {
  if (!footprint.is_finite()) return;
  const Window inside = footprint.bounds().cut_to(image);
  if (footprint.is_upright()) return visit(inside);
  for (Index y = inside.rows.start; y < inside.rows.stop; ++y)
    visit({{y, y + 1}, pixels_on_line(footprint, static_cast<double>(y) + 0.5).cut_to(image.width)});
}

double share_inside(const Footprint& footprint, const ImageGeometry& image) {
  const auto width = static_cast<double>(image.width);
  const auto height = static_cast<double>(image.height);
  const auto is_inside = [&](Point at) { return at.x >= 0 && at.y >= 0 && at.x <= width && at.y <= height; };
  if (std::ranges::all_of(footprint.corners, is_inside)) return 1;
  Polygon part(footprint.corners.begin(), footprint.corners.end());
  const double whole = area_of(part);
  part = clipped(part, [](Point at) { return at.x; });
  part = clipped(part, [](Point at) { return at.y; });
  part = clipped(part, [&](Point at) { return width - at.x; });
  part = clipped(part, [&](Point at) { return height - at.y; });
  return whole > 0 ? area_of(part) / whole : 0;
}

}  // namespace fovea
