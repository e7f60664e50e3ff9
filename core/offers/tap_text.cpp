#include "core/offers/tap_text.h"

#include <fmt/format.h>

#include "core/op/explanation.h"

namespace fovea {

std::string terms_text(std::span<const Tap> taps, const std::function<double(Index)>& value_at) {
  return sum_text(std::ssize(taps), [&](Index i) {
    return fmt::format("{:.7g}·{}", taps[i].weight, step_number(value_at(taps[i].source)));
  });
}

double add_sum_steps(std::span<const Tap> down, std::span<const Tap> across,
                     const std::function<double(Index y, Index x)>& value_at, Lines& steps) {
  constexpr std::size_t kMostRows = 4;
  const auto sum_of = [](std::span<const Tap> taps, const auto& term) {
    double sum = 0;
    for (const Tap& tap : taps) sum += tap.weight * term(tap.source);
    return sum;
  };
  const auto row_at = [&](Index y) { return sum_of(across, std::bind_front(value_at, y)); };
  for (const Tap& row : down.first(std::min(down.size(), kMostRows)))
    steps.push_back(fmt::format("row {}: {} = {}", row.source,
                                terms_text(across, std::bind_front(value_at, row.source)),
                                step_number(row_at(row.source))));
  if (down.size() > kMostRows) steps.push_back(fmt::format("and {} more rows", down.size() - kMostRows));
  const double sum = sum_of(down, row_at);
  steps.push_back(fmt::format("down: {} = {}", terms_text(down, row_at), step_number(sum)));
  return sum;
}

std::vector<Box> boxes_of_taps(const Dims& dims, const ImageGeometry& images, Pixel plane,
                               std::span<const Tap> down, std::span<const Tap> across) {
  std::vector<Box> boxes;
  for (const Range rows : source_runs(down)) {
    for (const Range columns : source_runs(across))
      boxes.push_back(pixel_box(dims, images, {plane.image, rows.start, columns.start, plane.channel},
                                {plane.image, rows.stop - 1, columns.stop - 1, plane.channel}));
  }
  return boxes;
}

}  // namespace fovea
