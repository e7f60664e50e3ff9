#include "core/analysis/peaks.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/tensor/values.h"

namespace fovea {
namespace {

// The means of blocks of a map, so that the peak of a fine one is the middle of a bright region.
struct CoarseMap {
  static constexpr Index kMostSide = 40;
  Index height;
  Index width;
  std::vector<double> means = std::vector<double>(height * width);

  // The value, and where those tie the sum of the neighbourhood.
  std::pair<double, double> rank(Index cell) const {
    double sum = 0;
    for (Index i = 0; i < std::ssize(means); ++i) sum += means[i] * std::exp(-distance(i, cell) / 2);
    return {means[cell], sum};
  }
  double distance(Index a, Index b) const {
    return static_cast<double>(std::max(std::abs(a / width - b / width), std::abs(a % width - b % width)));
  }
};

CoarseMap coarsened(const Tensor& map, const Plane& plane, Index first, const Context& context) {
  const Index rows = plane.down().elements;
  const Index columns = plane.across().elements;
  CoarseMap coarse{std::min(rows, CoarseMap::kMostSide), std::min(columns, CoarseMap::kMostSide)};
  std::vector<double> counts(coarse.means.size());
  std::vector<double> row(columns);
  for (Index y = 0; y < rows; ++y) {
    context.check();
    read_values(map, {first + y * plane.down().stride, columns, plane.across().stride}, row.data());
    for (Index x = 0; x < columns; ++x) {
      const Index cell = y * coarse.height / rows * coarse.width + x * coarse.width / columns;
      coarse.means[cell] += std::isfinite(row[x]) ? row[x] : 0;
      ++counts[cell];
    }
  }
  std::ranges::transform(coarse.means, counts, coarse.means.begin(), std::divides());
  return coarse;
}

}  // namespace

std::vector<Point> find_peaks(const Tensor& map, const Plane& plane, Index first, Index most,
                              const Context& context) {
  const CoarseMap coarse = coarsened(map, plane, first, context);
  const auto [lowest, highest] = std::ranges::minmax(coarse.means);
  std::multimap<std::pair<double, double>, Index, std::greater<>> ranked;
  for (Index cell = 0; cell < std::ssize(coarse.means); ++cell) {
    if (coarse.means[cell] > lowest + 0.15 * (highest - lowest)) ranked.emplace(coarse.rank(cell), cell);
  }
  const double apart = std::max(1.0, static_cast<double>(std::min(coarse.height, coarse.width)) / 10);
  Dims higher;
  std::vector<Point> peaks;
  for (const auto& entry : ranked) {
    const Index cell = entry.second;
    const auto middle = [](Index position, Index extent) {
      return (static_cast<double>(position) + 0.5) / static_cast<double>(extent);
    };
    if (std::ssize(peaks) < most &&
        std::ranges::none_of(higher, [&](Index other) { return coarse.distance(other, cell) <= apart; }))
      peaks.push_back(
          {middle(cell % coarse.width, coarse.width), middle(cell / coarse.width, coarse.height)});
    higher.push_back(cell);
  }
  return peaks;
}

}  // namespace fovea
