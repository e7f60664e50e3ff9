#include "core/ops/glimpse/windows.h"

#include <fmt/core.h>

#include "core/base/memory.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

void put_offset(TensorBuilder& offsets, Coordinates coordinates, Index glimpse, Offset offset) {
  float* pair = offsets.data<float>() + 2 * glimpse;
  pair[coordinates.y_slot()] = offset.y;
  pair[1 - coordinates.y_slot()] = offset.x;
}

}  // namespace

Tensor build_offsets(const Dims& dims, Coordinates coordinates,
                     const std::function<Offset(Index)>& offset_of) {
  TensorBuilder offsets({DType::float32, Shape(dims)}, "offsets");
  const Index count = offsets.size() / 2;
  for (Index glimpse = 0; glimpse < count; ++glimpse)
    put_offset(offsets, coordinates, glimpse, offset_of(glimpse));
  return offsets.finish();
}

Dims offsets_dims(Index images, Index each) { return images == 1 ? Dims{each, 2} : Dims{images, each, 2}; }

bool is_corner_offset(Coordinates coordinates) {
  return coordinates.convention == Convention::tf2 && !(coordinates.normalized && coordinates.centered);
}

Offset offset_at(const Tensor& offsets, Coordinates coordinates, Index glimpse) {
  std::array<double, 2> pair{};
  read_values(offsets, {2 * glimpse, 2}, pair.data());
  return {offset_as_float(pair[coordinates.y_slot()]), offset_as_float(pair[1 - coordinates.y_slot()])};
}

Window window_at(const GlimpseGeometry& geometry, const Tensor& offsets, Index glimpse) {
  const Offset offset = offset_at(offsets, geometry.coordinates, glimpse);
  return geometry.window(offset.y, offset.x);
}

std::vector<Window> all_windows(const GlimpseGeometry& geometry, const Tensor& offsets,
                                const Context& context) {
  require_memory(static_cast<double>(geometry.glimpses.images) * sizeof(Window), "offsets", "their windows");
  std::vector<Window> windows(geometry.glimpses.images);
  context.for_chunks(std::ssize(windows), kChunkElements, [&](Range chunk) {
    for (Index glimpse = chunk.start; glimpse < chunk.stop; ++glimpse)
      windows[glimpse] = window_at(geometry, offsets, glimpse);
  });
  return windows;
}

double share_inside(const Window& window, const ImageGeometry& image) {
  const auto share = [](Range range, Index extent) {
    return static_cast<double>(range.cut_to(extent).size()) / static_cast<double>(range.size());
  };
  return share(window.rows, image.height) * share(window.columns, image.width);
}

OffsetScale offset_scale(Coordinates coordinates, Index extent) {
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
  const OffsetScale scale = offset_scale(coordinates, extent);
  const double edge = scale.offset(point);
  const double middle = scale.offset(point + (truncated < 0 ? -0.5 : 0.5));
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

Tensor convert_offsets(const Tensor& offsets, const GlimpseGeometry& from, const GlimpseGeometry& to) {
  return build_offsets(offsets.dims(), to.coordinates, [&](Index glimpse) {
    const Offset old = offset_at(offsets, from.coordinates, glimpse);
    return offset_for_window(to, from.window(old.y, old.x), old);
  });
}

Tensor with_offset(const Tensor& offsets, Coordinates coordinates, Index glimpse, Offset offset) {
  // A drag calls this at every move, on a whole batch's locations.
  TensorBuilder moved({DType::float32, offsets.spec().shape}, "offsets");
  read_values(offsets, {0, offsets.size()}, moved.data<float>());
  put_offset(moved, coordinates, glimpse, offset);
  return moved.finish();
}

Tensor with_glimpse_added(const Tensor& offsets, const GlimpseGeometry& geometry, Offset offset) {
  const Index each = geometry.glimpses_of(0).size() + 1;
  return build_offsets(offsets_dims(geometry.in.images, each), geometry.coordinates, [&](Index i) {
    return i % each == each - 1 ? offset : offset_at(offsets, geometry.coordinates, i - i / each);
  });
}

Tensor with_glimpse_removed(const Tensor& offsets, const GlimpseGeometry& geometry, Index glimpse) {
  const Index each = geometry.glimpses_of(0).size() - 1;
  return build_offsets(offsets_dims(geometry.in.images, each), geometry.coordinates, [&](Index i) {
    return offset_at(offsets, geometry.coordinates,
                     i + i / each + (i % each >= glimpse % (each + 1) ? 1 : 0));
  });
}

Tensor offsets_for_batch(const Tensor& offsets, const GlimpseGeometry& geometry, Index images) {
  const Index each = std::min(geometry.glimpses_of(0).size(), geometry.glimpses.images);
  return build_offsets(offsets_dims(images, each), geometry.coordinates,
                       [&](Index i) { return offset_at(offsets, geometry.coordinates, i % each); });
}

Tensor starting_offsets(const GlimpseGeometry& geometry) {
  // On the sample photo these fall on both eyes, the nose and a corner.
  constexpr std::array<Offset, 4> kSpots = {
      {{-0.24F, -0.24F}, {-0.1F, 0.41F}, {0.6F, 0.17F}, {0.9F, -0.94F}}};
  GlimpseGeometry standard = geometry;
  standard.coordinates = {};
  std::array<Offset, kSpots.size()> spots;
  std::ranges::transform(kSpots, spots.begin(), [&](Offset spot) {
    return offset_for_window(geometry, standard.window(spot.y, spot.x), spot);
  });
  return build_offsets(offsets_dims(geometry.in.images, std::ssize(spots)), geometry.coordinates,
                       [&](Index i) { return spots[i % spots.size()]; });
}

Arguments with_window_size(Arguments arguments, Index height, Index width) {
  arguments["size"] = fmt::format("{},{}", height, width);
  return arguments;
}

}  // namespace fovea
