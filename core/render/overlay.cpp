#include "core/render/overlay.h"

#include <algorithm>
#include <cmath>

#include "core/render/ranges.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

// The two elements of the map that a pixel lies between.
struct Between {
  Index first;
  Index second;
  double share;
};

double mixed(double first, double second, double share) {
  return share == 0 ? first : first + (second - first) * share;
}

// The pixels that show a tile, and for each where it lies in the map.
struct TileSide {
  Range pixels;
  std::vector<Between> places;

  TileSide(const PlaneSide& side, Index tile, double edge, double scale, int length, bool is_smooth) {
    const auto pixel_of = [&](Index cell) {
      return static_cast<Index>(
          std::ceil(std::clamp((static_cast<double>(cell) - edge) * scale, -1.0, 1e9) - 0.5));
    };
    pixels = Range{pixel_of(side.tile(tile).start), pixel_of(side.tile(tile).stop)}.cut_to(length);
    for (Index pixel = pixels.start; pixel < pixels.stop; ++pixel) {
      const Index cell = std::clamp<Index>(
          static_cast<Index>(edge + (static_cast<double>(pixel) + 0.5) / scale) - side.tile(tile).start, 0,
          side.extent - 1);
      const double at = std::max(0.0, (static_cast<double>(cell) + 0.5) * static_cast<double>(side.elements) /
                                              static_cast<double>(side.extent) -
                                          0.5);
      const Index first = is_smooth ? static_cast<Index>(at) : side.element_at(cell);
      const Index second = std::min(first + 1, side.elements - 1);
      places.push_back({first * side.stride, second * side.stride,
                        is_smooth && second > first ? at - static_cast<double>(first) : 0});
    }
  }
};

Argb laid_on(Argb under, Argb over, Argb weight) {
  const auto halves = [&](int shift) {
    return ((under >> shift & 0xff00ff) * (256 - weight) + (over >> shift & 0xff00ff) * weight + 0x800080) >>
               8 &
           0xff00ff;
  };
  return halves(8) << 8 | halves(0);
}

Picture image_under(const Backdrop& backdrop, Index first_element) {
  if (backdrop.elements_an_image == 0) return backdrop.images;
  Picture image = backdrop.images;
  Arrangement arrangement = image.plane.arrangement();
  arrangement.position[0] = first_element / backdrop.elements_an_image;
  image.plane = Plane(image.plane.dims(), arrangement);
  return image;
}

void render_tile(const Picture& picture, const Viewport& viewport, Sampling sampling,
                 std::array<Index, 2> tile, Argb* pixels, const Context& context) {
  const Plane& plane = picture.plane;
  const Backdrop& backdrop = *picture.backdrop;
  const CellBlock cells{plane.down().tile(tile[0]), plane.across().tile(tile[1])};
  const TileSide down(plane.down(), tile[0], viewport.top, viewport.scale, viewport.height,
                      backdrop.is_smooth);
  const TileSide across(plane.across(), tile[1], viewport.left, viewport.scale, viewport.width,
                        backdrop.is_smooth);
  const Index width = across.pixels.size();
  if (!plane.flat_at(cells.rows.start, cells.columns.start) || width * down.pixels.size() == 0) return;
  const Index first = plane.tile(plane.tile_number(tile[0], tile[1])).base();
  const auto edge = [&](double of_view, const TileSide& side, Range own) {
    return of_view + static_cast<double>(side.pixels.start) / viewport.scale - static_cast<double>(own.start);
  };
  Scratch<Argb> under(width * down.pixels.size());
  render_frame(
      image_under(backdrop, first),
      {viewport.scale, edge(viewport.left, across, cells.columns), edge(viewport.top, down, cells.rows),
       static_cast<int>(width), static_cast<int>(down.pixels.size())},
      sampling, under.data(), context);

  // Each column that the pixels need is read once.
  Dims columns;
  std::vector<Between> among;
  for (const Between& place : across.places) {
    if (columns.empty() || columns[columns.size() - 2] != place.first)
      columns.insert(columns.end(), {place.first, place.second});
    among.push_back({std::ssize(columns) - 2, std::ssize(columns) - 1, place.share});
  }
  const Colouring colouring = colouring_at(picture, cells.rows.start, cells.columns.start);
  const auto weight = static_cast<Argb>(std::lround(256 * backdrop.opacity));
  context.for_chunks(down.pixels.size(), items_per_chunk(width), [&](Range rows) {
    std::vector<double> upper(columns.size());
    std::vector<double> lower(columns.size());
    std::vector<double> values(width);
    std::vector<Argb> colours(width);
    for (Index y = rows.start; y < rows.stop; ++y) {
      const Between& row = down.places[y];
      if (y == rows.start || row.first != down.places[y - 1].first || row.share != down.places[y - 1].share) {
        gather_values(picture.tensor, first + row.first, columns.data(), std::ssize(columns), upper.data());
        gather_values(picture.tensor, first + row.second, columns.data(), std::ssize(columns), lower.data());
        for (std::size_t i = 0; i < upper.size(); ++i) upper[i] = mixed(upper[i], lower[i], row.share);
        for (Index x = 0; x < width; ++x)
          values[x] = mixed(upper[among[x].first], upper[among[x].second], among[x].share);
        colour_cells(colouring, values.data(), 1, width, colours.data());
      }
      Argb* to = pixels + (down.pixels.start + y) * viewport.width + across.pixels.start;
      for (Index x = 0; x < width; ++x) to[x] = laid_on(under[y * width + x], colours[x], weight);
    }
  });
}

}  // namespace

void render_overlay(const Picture& picture, const Viewport& viewport, Sampling sampling, Argb* pixels,
                    const Context& context) {
  std::fill_n(pixels, Index{viewport.width} * viewport.height, 0);
  const Range rows = picture.plane.down().tiles_in(viewport.cells().rows);
  const Range columns = picture.plane.across().tiles_in(viewport.cells().columns);
  context.for_chunks(rows.size() * columns.size(), 1, [&](Range tile) {
    render_tile(picture, viewport, sampling,
                {rows.start + tile.start / columns.size(), columns.start + tile.start % columns.size()},
                pixels, context.unreported());
  });
}

}  // namespace fovea
