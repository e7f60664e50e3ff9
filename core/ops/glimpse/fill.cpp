#include "core/ops/glimpse/fill.h"

#include <fmt/core.h>

#include "core/analysis/statistics.h"
#include "core/base/cache.h"
#include "core/simd/draws.h"

namespace fovea {
namespace {

std::vector<FillRange> measure_ranges(const Tensor& input, const GlimpseGeometry& geometry,
                                      const std::function<bool(Index)>& wanted, const Context& context) {
  const ImageGeometry& in = geometry.in;
  const Index planes = in.channels_first ? in.channels : 1;
  const Grouping grouping{in.images * planes, in.height * in.width, in.channels_first ? 1 : in.channels};
  const auto channels =
      grouped_statistics(input, grouping, context, [&](Index group) { return wanted(group / planes); });
  std::vector<FillRange> ranges;
  for (Index first = 0; first < std::ssize(channels); first += in.channels) {
    Statistics image;
    for (Index c = 0; c < in.channels; ++c) image.merge(channels[first + c]);
    for (Index c = 0; c < in.channels; ++c) {
      const Statistics& s = geometry.noise == Noise::uniform ? image : channels[first + c];
      ranges.push_back({s.lo, s.hi, static_cast<double>(s.mean), s.deviation()});
    }
  }
  return ranges;
}

FillRanges ranges_covering(const Tensor& input, const GlimpseGeometry& geometry,
                           const std::function<bool(Index)>& wanted, const Context& context) {
  using Ranges = std::vector<FillRange>;
  if (geometry.noise == Noise::zero) return nullptr;
  if (!context.cache) return std::make_shared<Ranges>(measure_ranges(input, geometry, wanted, context));
  const std::string key = fill_ranges_key(input.id(), geometry);
  if (FillRanges kept = context.cache->find<Ranges>(key)) return kept;
  // A drag sends a request with every move; giving way to them would never finish this.
  auto ranges = std::make_shared<Ranges>(measure_ranges(
      input, geometry, [](Index) { return true; }, context.to_the_end()));
  context.cache->keep(key, ranges, std::ssize(*ranges) * Index{sizeof(FillRange)});
  return ranges;
}

}  // namespace

std::string fill_ranges_key(std::uint64_t tensor_id, const GlimpseGeometry& geometry) {
  return fmt::format("fill {} {} {} {} {}", tensor_id, static_cast<int>(geometry.noise), geometry.in.images,
                     geometry.in.channels, geometry.in.channels_first);
}

FillRanges fill_ranges(const Tensor& input, const GlimpseGeometry& geometry,
                       const std::vector<Window>& windows, const Context& context) {
  std::vector<bool> filled(geometry.in.images);
  for (Index glimpse = 0; glimpse < std::ssize(windows); ++glimpse) {
    if (!windows[glimpse].is_inside(geometry.in)) filled[geometry.image_of(glimpse)] = true;
  }
  if (std::find(filled.begin(), filled.end(), true) == filled.end()) return nullptr;
  return ranges_covering(
      input, geometry, [&](Index image) -> bool { return filled[image]; }, context);
}

FillRanges fill_ranges(const Tensor& input, const GlimpseGeometry& geometry, Index image,
                       const Context& context) {
  return ranges_covering(
      input, geometry, [image](Index other) { return other == image; }, context);
}

Fill::Fill(const GlimpseGeometry& geometry, FillRanges ranges)
    : geometry_(geometry), ranges_(std::move(ranges)), stream_(make_stream(geometry.seed0, geometry.seed1)) {}

const FillRange& Fill::range(Pixel cell) const {
  return (*ranges_)[geometry_.image_of(cell.image) * geometry_.in.channels + cell.channel];
}

float Fill::draw(Index index) const {
  return geometry_.noise == Noise::uniform ? uniform_at<float>(stream_, index)
                                           : normal_at<float>(stream_, index);
}

float Fill::draw(Pixel cell) const { return draw(geometry_.draw_index(cell)); }

double Fill::at(Pixel cell) const {
  return geometry_.noise == Noise::zero ? 0 : fill_value(geometry_.noise, range(cell), draw(cell));
}

void Fill::draw_many(Pixel first, Index count, DType dtype, double* out) const {
  const Noise noise = geometry_.noise;
  const Index start = geometry_.draw_index(first);
  std::array<float, kMostAtOnce> draws;
  simd::draw_floats(noise == Noise::uniform ? simd::Draw::uniform : simd::Draw::normal, stream_, start, count,
                    draws.data());
  if (noise == Noise::uniform) {
    const FillRange shared = range(first);
    for (Index i = 0; i < count; ++i) out[i] = fill_value(Noise::uniform, shared, draws[i]);
    return;
  }
  const Index channels = geometry_.in.channels;
  for (Index lead = 0; lead < std::min(channels, count); ++lead) {
    const FillRange own = range({.image = first.image, .channel = (first.channel + lead) % channels});
    for (Index i = lead; i < count; i += channels) {
      out[i] = fill_value(Noise::gaussian, own, draws[i]);
      // The vector normal differs in its last bits, which next to a half would change the integer.
      if (dtype == DType::float64 ||
          (!is_floating(dtype) && 0.5 - std::abs(out[i] - std::rint(out[i])) < 1e-5 * own.sigma)) {
        out[i] = fill_value(Noise::gaussian, own, draw(start + i));
      }
    }
  }
}

}  // namespace fovea
