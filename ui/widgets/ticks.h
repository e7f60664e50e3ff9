#pragma once

#include <fmt/core.h>

#include <QString>
#include <cmath>
#include <vector>

namespace fovea::ui {

struct Tick {
  double value;
  QString label;
};

/// Round values from `lo` to `hi`, at least `least_step` apart.
inline std::vector<Tick> ticks_between(double lo, double hi, double least_step) {
  constexpr int kMostTicks = 200;
  std::vector<Tick> ticks;
  if (!std::isfinite(hi - lo) || !std::isfinite(least_step) || least_step <= 0) return ticks;
  const double power = std::pow(10, std::floor(std::log10(least_step)));
  const double ratio = least_step / power;
  const double step = power * (ratio <= 1 ? 1 : (ratio <= 2 ? 2 : (ratio <= 5 ? 5 : 10)));
  const double first = std::ceil(lo / step - 1e-9);
  for (int i = 0; i < kMostTicks && (first + i) * step <= hi + step * 1e-9; ++i) {
    const double value = (first + i) * step + 0.0;
    ticks.push_back({value, QString::fromStdString(fmt::format("{:.9g}", value))});
  }
  return ticks;
}

}  // namespace fovea::ui
