#include "core/render/photo.h"

#include <algorithm>
#include <cmath>

#include "core/tensor/values.h"

namespace fovea {
namespace {

constexpr Index kSamplesASide = 8;

// Pixels from all over the first tile, each with its three channels.
std::vector<double> sampled_colours(const Tensor& tensor, const Plane& plane) {
  std::vector<double> values;
  for (Index i = 0; i < kSamplesASide * kSamplesASide; ++i) {
    const auto along = [](Index step, const PlaneSide& side) {
      return (2 * step + 1) * side.extent / (2 * kSamplesASide);
    };
    const Index first =
        plane.flat_at(along(i / kSamplesASide, plane.down()), along(i % kSamplesASide, plane.across()))
            .value();
    std::ranges::copy(read_operands(tensor, {first, 3, plane.channel_stride()}), std::back_inserter(values));
  }
  return values;
}

// Whether undoing it gives whole levels of uint8, as far as 16 bits keep them.
bool gives_levels(const Normalisation& way, const std::vector<double>& values) {
  std::size_t whole = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double level = 255 * (values[i] * way.deviation[i % 3] + way.mean[i % 3]);
    whole += std::abs(level - std::clamp(std::round(level), 0.0, 255.0)) < 0.1 ? 1 : 0;
  }
  return 10 * whole > 7 * values.size();
}

Colouring colouring_of(const Normalisation& way) {
  Colouring colouring{ColourMap::grey, 0, 0, &way};
  for (std::size_t c = 0; c < 3; ++c) {
    colouring.lo = std::min(colouring.lo, -way.mean[c] / way.deviation[c]);
    colouring.hi = std::max(colouring.hi, (1 - way.mean[c]) / way.deviation[c]);
  }
  return colouring;
}

}  // namespace

std::optional<Colouring> photo_colouring(const Tensor& tensor, const Plane& plane,
                                         const Statistics& statistics) {
  constexpr Index kLeastSide = 32;

  if (plane.channels() != 3 || statistics.lo >= 0 || !is_floating(tensor.dtype()) ||
      std::min(plane.down().extent, plane.across().extent) < kLeastSide)
    return std::nullopt;
  const std::vector<double> values = sampled_colours(tensor, plane);
  // One that was resized as floats has left the levels, and overshoots a little. It still fills most of the
  // range.
  for (const bool needs_levels : {true, false}) {
    for (const Normalisation& way : kNormalisations) {
      const Colouring colouring = colouring_of(way);
      const double span = colouring.hi - colouring.lo;
      const bool is_within =
          statistics.lo > colouring.lo - 0.06 * span && statistics.hi < colouring.hi + 0.06 * span;
      if (is_within &&
          (needs_levels ? gives_levels(way, values) : statistics.hi - statistics.lo > 0.7 * span))
        return colouring;
    }
  }
  return std::nullopt;
}

}  // namespace fovea
