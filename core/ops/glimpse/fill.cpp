#include "core/ops/glimpse/fill.h"

#include <fmt/core.h>

#include <utility>

#include <cmath>
#include "core/base/cache.h"
#include "core/base/update.h"
#include "core/simd/draws.h"
#include "core/tensor/statistics.h"

namespace fovea {
namespace {

std::vector<FillRange> measure_ranges(const Tensor& input, const GlimpseGeometry& geometry,
                                      const std::function<bool(Index)>& wanted, const Context& context) {
  const ImageGeometry& in = geometry.in;
  const bool uniform = geometry.noise == Noise::uniform;
  const Index planes = in.channels_first && !uniform ? in.channels : 1;
  const Grouping grouping = uniform ? Grouping{in.images, in.image_size(), 1, true}
                                    : Grouping{in.images * planes, in.height * in.width, in.x_stride()};
  const auto measured =
      grouped_statistics(input, grouping, context, [&](Index group) { return wanted(group / planes); });
  std::vector<FillRange> ranges;
  for (const Statistics& s : measured) {
    ranges.insert(ranges.end(), uniform ? in.channels : 1,
                  {s.lo, s.hi, static_cast<double>(s.mean), s.deviation()});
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

FillRanges fill_ranges(const Tensor& input, const GlimpseGeometry& geometry, std::span<const Window> windows,
                       const Context& context) {
  std::vector<bool> filled(geometry.in.images);
  for (Index glimpse = 0; glimpse < std::ssize(windows); ++glimpse) {
    if (!windows[glimpse].is_inside(geometry.in)) filled[geometry.image_of(glimpse)] = true;
  }
  if (std::find(filled.begin(), filled.end(), true) == filled.end()) return nullptr;
  return ranges_covering(
      input, geometry, [&](Index image) -> bool { return filled[image]; }, context);
}

FillRanges image_fill_ranges(const Tensor& input, const GlimpseGeometry& geometry, Index image,
                             const Context& context) {
  const auto every_image = [](Index) { return true; };
  if (geometry.noise == Noise::zero) return nullptr;
  if (context.cache) {
    const FillRanges all = ranges_covering(input, geometry, every_image, context);
    const auto first = all->begin() + image * geometry.in.channels;
    return std::make_shared<std::vector<FillRange>>(first, first + geometry.in.channels);
  }
  GlimpseGeometry alone = geometry;
  alone.in.images = 1;
  return ranges_covering(input.view({geometry.in.image_size()}, image * geometry.in.image_size()), alone,
                         every_image, context);
}

Fill::Fill(const GlimpseGeometry& geometry, FillRanges ranges, Index first_image)
    : geometry_(geometry),
      ranges_(std::move(ranges)),
      first_image_(first_image),
      stream_(make_stream(geometry.seed0, geometry.seed1)) {}

const FillRange& Fill::range(Pixel cell) const {
  return (*ranges_)[(geometry_.image_of(cell.image) - first_image_) * geometry_.in.channels + cell.channel];
}

float Fill::draw(Pixel cell) const {
  const Index index = geometry_.draw_index(cell);
  return geometry_.noise == Noise::uniform ? uniform_at<float>(stream_, index)
                                           : normal_at<float>(stream_, index);
}

double Fill::at(Pixel cell) const {
  return geometry_.noise == Noise::zero ? 0 : fill_value(geometry_.noise, range(cell), draw(cell));
}

const float* FillDrawer::draws_for(Pixel first, Index count) {
  const GlimpseGeometry& geometry = fill_.geometry();
  const bool gaussian = geometry.noise == Noise::gaussian;
  const FillRange* ranges = &fill_.range({first.image});
  if (update_changes(tabulated_, ranges))
    table_.tabulate(geometry.noise, ranges, geometry.in.channels, gaussian && !is_floating(dtype_));
  // Whole vectors of whole blocks, since the ragged ends of a short run would cost more than the rest of it.
  constexpr Index kTogether = 32;
  const Index index = geometry.draw_index(first);
  const Index lead = index % kPerBlock<float>;
  if (gaussian && dtype_ == DType::float64) {
    // The vector normal differs in its last bits, which float64 would show.
    for (Index i = 0; i < lead + count; i += kPerBlock<float>) {
      const Block block = stream_block(fill_.stream(), (index + i) / kPerBlock<float>);
      for (Index slot = 0; slot < kPerBlock<float>; slot += 2) {
        const auto pair = normal_pair_in<float>(block, slot);
        draws_[i + slot] = pair[0];
        draws_[i + slot + 1] = pair[1];
      }
    }
  } else {
    simd::draw_floats(gaussian ? simd::Draw::normal : simd::Draw::uniform, fill_.stream(), index - lead,
                      ceil_div(lead + count, kTogether) * kTogether, draws_.data());
  }
  return &draws_[lead];
}

void FillDrawer::draw_into(Pixel first, Index count, float* out) {
  const float* draws = draws_for(first, count);
  table_.apply(draws, count, first.channel, out);
}

const double* FillDrawer::draw(Pixel first, Index count) {
  const Index channels = fill_.geometry().in.channels;
  const float* draws = draws_for(first, count);
  const bool has_ties = table_.apply(draws, count, first.channel, values_.data());
  for (Index i = 0; has_ties && i < count; ++i) {
    if (std::isnan(values_[i]))
      values_[i] = fill_.at(
          {first.image, first.y, first.x + (first.channel + i) / channels, (first.channel + i) % channels});
  }
  return values_.data();
}

}  // namespace fovea
