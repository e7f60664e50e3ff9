#include "core/render/ranges.h"

#include <numeric>

#include <cmath>
#include <span>
#include "core/render/photo.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

constexpr Index kMostSampled = 8192;

// Finite ones from all over, in order of size. The stride shares no factor with any axis.
std::vector<double> sorted_sample(const Tensor& tensor, Range positions) {
  Index stride = ceil_div(positions.size(), kMostSampled);
  while (std::gcd(stride, positions.size()) != 1) ++stride;
  std::vector<double> values(std::min(positions.size(), ceil_div(positions.size(), stride)));
  read_values(tensor, {positions.start, std::ssize(values), stride}, values.data());
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  std::ranges::sort(values);
  return values;
}

// Masks use -1e4, -1e9 or a type's least value, and scores lie nowhere near those.
std::span<const double> without_masked(std::span<const double> sorted) {
  constexpr double kMildestMask = -5000;
  constexpr double kLeastGap = 20;
  for (std::size_t kept = sorted.size(); kept-- > 1;) {
    if (sorted[kept - 1] < kMildestMask &&
        -sorted[kept - 1] > kLeastGap * std::max(std::abs(sorted[kept]), std::abs(sorted.back())))
      return sorted.subspan(kept);
  }
  return sorted;
}

Statistics bulk_of(const std::vector<double>& sample, Statistics all) {
  constexpr double kLeastWashing = 1.6;
  std::span<const double> values = without_masked(sample);
  if (values.size() < sample.size()) all.lo = values.front() == all.hi ? all.hi - 1 : values.front();
  // Sparse values are mostly their least, which says nothing of how far the others reach.
  const std::size_t floor = values.empty() ? 0 : std::ranges::count(values, values.front());
  const std::size_t clipped = (values.size() - floor) / 100;
  if (clipped == 0) return all;
  const double lo = values[clipped];
  const double hi = values[values.size() - 1 - clipped];
  if (lo == hi || all.hi / 2 - all.lo / 2 < kLeastWashing * (hi / 2 - lo / 2)) return all;
  // An end that is near anyway stays where it is.
  const double near = (hi - lo) / 20;
  return {.lo = lo - all.lo < near ? all.lo : lo, .hi = all.hi - hi < near ? all.hi : hi};
}

// Where the scale turns linear, so that it can pass through zero.
double knee_for(std::vector<double> sample, const Statistics& all) {
  constexpr double kMostDecades = 1e-12;
  const double largest = std::max(-all.lo, all.hi);
  if (all.lo > 0) return std::max(all.lo / 1000, largest * 1e-300);
  std::erase(sample, 0.0);
  for (double& value : sample) value = std::abs(value);
  std::ranges::sort(sample);
  return sample.empty() ? 0 : std::max(sample[sample.size() / 10], largest * kMostDecades);
}

Statistics statistics_of_tile(const Tensor& tensor, const Plane& tile) {
  Statistics all;
  std::vector<double> row(tile.across().elements);
  for (Index line = 0; line < tile.down().elements * tile.channels(); ++line) {
    const Index start = tile.base() + line / tile.channels() * tile.down().stride +
                        line % tile.channels() * tile.channel_stride();
    read_values(tensor, {start, std::ssize(row), tile.across().stride}, row.data());
    for (const double value : row) {
      if (std::isfinite(value)) all.merge({.finite = 1, .lo = value, .hi = value, .mean = value});
    }
  }
  return all;
}

std::shared_ptr<const TileRanges> tile_ranges(const Tensor& tensor, const Plane& plane, ColourMap map,
                                              const Context& context) {
  TileRanges ranges;
  for (const Statistics& own : tile_statistics(tensor, plane, context)) {
    const Colouring fitted = fitted_colouring({}, own, 3);
    const double reach = std::max(-fitted.lo, fitted.hi);
    ranges.push_back(map == ColourMap::diverging ? std::pair(-reach, reach)
                                                 : std::pair(fitted.lo, fitted.hi));
  }
  return std::make_shared<TileRanges>(std::move(ranges));
}

}  // namespace

std::vector<Statistics> tile_statistics(const Tensor& tensor, const Plane& plane, const Context& context) {
  std::vector<Statistics> all(plane.tiles_in_tensor());
  context.for_chunks(std::ssize(all), items_per_chunk(plane.down().elements * plane.across().elements),
                     [&](Range tiles) {
                       for (Index tile = tiles.start; tile < tiles.stop; ++tile)
                         all[tile] = statistics_of_tile(tensor, plane.tile(tile));
                     });
  return all;
}

Colouring measured_colouring(const Tensor& tensor, const Plane& plane, RangeRule rule,
                             const Context& context) {
  const Spec& spec = tensor.spec();
  const bool is_stretched =
      !plane.arrangement().widens_hairline &&
      (plane.down().elements != plane.down().extent || plane.across().elements != plane.across().extent);
  if (const std::optional<Colouring> natural = natural_colouring(spec);
      natural && rule == RangeRule::bulk && !is_stretched)
    return *natural;
  const Range positions = measured_positions(tensor.dims(), plane.arrangement());
  const Statistics all = statistics_of(tensor, positions, context);
  Colouring colouring = fitted_colouring(spec, all, plane.channels());
  if (rule == RangeRule::bulk && is_floating(spec.dtype)) {
    if (const std::optional<Colouring> photo = photo_colouring(tensor, plane, all)) return *photo;
    colouring = fitted_colouring(spec, bulk_of(sorted_sample(tensor, positions), all), plane.channels());
  } else if (rule == RangeRule::whole && all.lo < all.hi) {
    colouring = colouring.map == ColourMap::diverging ? colouring : Colouring{colouring.map, all.lo, all.hi};
  } else if (rule == RangeRule::symmetric) {
    const double reach = std::max(-colouring.lo, colouring.hi);
    colouring = {ColourMap::diverging, -reach, reach};
  } else if (rule == RangeRule::logarithmic) {
    colouring.knee = knee_for(sorted_sample(tensor, positions), all);
  } else if (rule == RangeRule::each_tile && plane.across().gap > 0) {
    colouring.tiles = tile_ranges(tensor, plane, colouring.map, context);
  }
  colouring.has_nan = all.nans > 0;
  colouring.has_infinity = all.infinities > 0;
  colouring.clips_low = all.lo < colouring.lo;
  colouring.clips_high = all.hi > colouring.hi;
  return colouring;
}

Colouring colouring_at(const Picture& picture, Index y, Index x) {
  const Colouring& all = picture.colouring;
  const Plane& plane = picture.plane;
  if (!all.tiles || std::ssize(*all.tiles) != plane.tiles_in_tensor())
    return {all.map, all.lo, all.hi, all.photo, all.knee};
  const auto [lo, hi] = (*all.tiles)[plane.tile_number(y / plane.down().pitch(), x / plane.across().pitch())];
  return {all.map, lo, hi};
}

}  // namespace fovea
