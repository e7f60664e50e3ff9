#pragma once

#include <array>

#include "core/base/text.h"

namespace fovea {

enum class BoxFormat { xyxy, yxyx, xywh, cxcywh };
enum class BoxUnits { pixels, fraction, thousandths };

inline const Lines& box_format_names() {
  static const Lines kNames = {"xyxy", "yxyx", "xywh", "cxcywh"};
  return kNames;
}

inline Lines box_column_names(BoxFormat format) {
  return std::array<Lines, 4>{{{"x1", "y1", "x2", "y2"},
                               {"y1", "x1", "y2", "x2"},
                               {"x1", "y1", "w", "h"},
                               {"cx", "cy", "w", "h"}}}[static_cast<int>(format)];
}

/// (x1, y1, x2, y2).
template <class Real>
constexpr std::array<Real, 4> box_corners(BoxFormat format, const std::array<Real, 4>& numbers) {
  const auto [a, b, c, d] = numbers;
  if (format == BoxFormat::yxyx) return {b, a, d, c};
  if (format == BoxFormat::xywh) return {a, b, a + c, b + d};
  return format == BoxFormat::cxcywh ? std::array{a - c / 2, b - d / 2, a + c / 2, b + d / 2} : numbers;
}

inline std::array<double, 4> box_numbers(BoxFormat format, const std::array<double, 4>& corners) {
  const auto [x1, y1, x2, y2] = corners;
  if (format == BoxFormat::xywh) return {x1, y1, x2 - x1, y2 - y1};
  if (format == BoxFormat::cxcywh) return {(x1 + x2) / 2, (y1 + y2) / 2, x2 - x1, y2 - y1};
  return box_corners(format, corners);
}

}  // namespace fovea
