#include "core/ops/glimpse/windows.h"

#include <fmt/core.h>

#include <cmath>
#include "core/base/memory.h"
#include "core/ops/glimpse/glimpse.h"
#include "core/tensor/layout.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

template <class Options>
GlimpseGeometry geometry_under(const Options& options, const Shape& images, const Shape& offsets) {
  const ImageGeometry in = image_geometry(images, options.layout.value());
  const Index count = offsets.has_rank() ? element_count(offsets.dims()) / 2 : 1;
  return {.in = in,
          .glimpses = {count, options.size[0], options.size[1], in.channels, in.channels_first},
          .per_image = offsets.has_rank() && offsets.rank() == 3 ? offsets[1] : 1,
          .coordinates = {options.convention, options.normalized, options.centered},
          .noise = options.noise.value(),
          .seed0 = options.seed[0],
          .seed1 = options.seed[1]};
}

Offset offset_of(const double* pair, Coordinates coordinates) {
  return {offset_as_float(pair[coordinates.y_slot()]), offset_as_float(pair[1 - coordinates.y_slot()])};
}

}  // namespace

GlimpseGeometry glimpse_geometry(const Signature& signature) {
  const Shape& images = signature.spec(0).shape;
  const Shape& offsets = signature.spec(1).shape;
  const auto* retina = std::any_cast<RetinaOptions>(&signature.parsed_options);
  if (!retina) return geometry_under(signature.options<GlimpseOptions>(), images, offsets);
  GlimpseGeometry geometry = geometry_under(*retina, images, offsets);
  geometry.scales = retina->scales;
  return geometry;
}

bool is_corner_offset(Coordinates coordinates) {
  return coordinates.convention == Convention::tf2 && !(coordinates.normalized && coordinates.centered);
}

Offset offset_at(const Tensor& offsets, Coordinates coordinates, Index glimpse) {
  std::array<double, 2> pair{};
  read_values(offsets, {2 * glimpse, 2}, pair.data());
  return offset_of(pair.data(), coordinates);
}

Window window_at(const GlimpseGeometry& geometry, const Tensor& offsets, Index glimpse) {
  const Offset offset = offset_at(offsets, geometry.coordinates, glimpse);
  return geometry.window(offset.y, offset.x);
}

std::vector<Window> all_windows(const GlimpseGeometry& geometry, const Tensor& offsets,
                                const Context& context) {
  require_memory(static_cast<double>(geometry.glimpses.images) * sizeof(Window), "offsets", "their windows");
  std::vector<Window> windows(geometry.glimpses.images);
  context.for_chunks(std::ssize(windows), kConvertedAtOnce, [&](Range chunk) {
    Scratch<double> pairs(2 * chunk.size());
    read_values(offsets, {2 * chunk.start, 2 * chunk.size()}, pairs.data());
    for (Index i = 0; i < chunk.size(); ++i) {
      const Offset offset = offset_of(&pairs[2 * i], geometry.coordinates);
      windows[chunk.start + i] = geometry.window(offset.y, offset.x);
    }
  });
  return windows;
}

AxisScale offset_scale(Coordinates coordinates, Index extent) {
  const auto n = static_cast<double>(extent);
  const bool halved =
      coordinates.centered && (coordinates.normalized || coordinates.convention == Convention::tf1);
  return {(coordinates.normalized ? n : 1) / (halved ? 2 : 1), coordinates.centered ? n / 2 : 0};
}

float offset_for_start(Coordinates coordinates, Index start, Index extent, Index size,
                       std::optional<float> preferred) {
  const auto fits = [&](float offset) { return window_start(coordinates, offset, extent, size) == start; };
  if (preferred && fits(*preferred)) return *preferred;

  // `truncated` is what the rule cuts toward zero; the cell of such values lies away from zero.
  const bool ram = coordinates.convention == Convention::ram;
  const bool from_corner = is_corner_offset(coordinates);
  const Index truncated = ram ? start + size / 2 : start;
  const double point =
      static_cast<double>(truncated) + (ram || from_corner ? 0 : static_cast<double>(size) / 2);
  const AxisScale scale = offset_scale(coordinates, extent);
  const double edge = scale.coordinate(point);
  const double middle = scale.coordinate(point + (truncated < 0 ? -0.5 : 0.5));
  for (int decimals = 0; decimals <= 9; ++decimals) {
    const double unit = std::pow(10.0, decimals);
    for (const double target : {edge, middle}) {
      const float candidate = offset_as_float(std::round(target * unit) / unit) + 0.0F;
      if (fits(candidate)) return candidate;
    }
  }
  return offset_as_float(middle);
}

Offset offset_for_window(const GlimpseGeometry& geometry, const Window& window, Offset preferred) {
  return {offset_for_start(geometry.coordinates, window.rows.start, geometry.in.height,
                           geometry.glimpses.height, preferred.y),
          offset_for_start(geometry.coordinates, window.columns.start, geometry.in.width,
                           geometry.glimpses.width, preferred.x)};
}

Arguments with_window_size(Arguments arguments, Index height, Index width) {
  arguments["size"] = fmt::format("{},{}", height, width);
  return arguments;
}

}  // namespace fovea
