#include "core/render/frame.h"

#include <cmath>
#include <numeric>
#include <span>

#include "core/render/overlay.h"
#include "core/render/ranges.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

constexpr Index kRowsPerChunk = 16;
constexpr Index kCellsAtOnce = 2048;

Index cell_at(double start, double scale, double pixel) {
  return static_cast<Index>(std::floor(std::clamp(start + pixel / scale, -0x1p60, 0x1p60)));
}

void tint_marked(const std::vector<double>& marks, Argb* colours) {
  for (std::size_t i = 0; i < marks.size(); ++i) {
    if (marks[i] > 0) colours[i] = blend(colours[i], colour_of(static_cast<Mark>(marks[i])), 0.8);
  }
}

// The distinct cells that the pixels of a row show.
struct ColumnSamples {
  Dims cells;
  Dims offsets;
  std::vector<int> sample_of_pixel;  // -1 for none

  ColumnSamples(const Plane& plane, const Viewport& viewport) : sample_of_pixel(viewport.width, -1) {
    for (int x = 0; x < viewport.width; ++x) {
      const Index cell = cell_at(viewport.left, viewport.scale, x + 0.5);
      const Index offset = plane.across().offset(cell);
      if (offset < 0) continue;
      if (cells.empty() || cells.back() != cell) {
        cells.push_back(cell);
        offsets.push_back(offset);
      }
      sample_of_pixel[x] = static_cast<int>(cells.size()) - 1;
    }
  }
};

// Colours the sampled cells of one row after another.
class RowColourer {
 public:
  RowColourer(const Picture& picture, const Dims& offsets) : picture_(picture), offsets_(offsets) {
    const Index channels = picture.plane.channels();
    by_table_ = picture.tensor.dtype() == DType::uint8 && channels % 2 == 1;
    if (!by_table_) return;
    values_.resize(table_.size());
    std::iota(values_.begin(), values_.end(), 0);
    Colouring colouring = picture.colouring;
    if (channels > 1) colouring.map = ColourMap::grey;
    colour_cells(colouring, values_.data(), 1, std::ssize(table_), table_.data());
  }

  void colour(Index first, Index count, Argb* colours) {
    by_table_ ? look_up(first, count, colours) : calculate(first, count, colours);
    if (!picture_.marks) return;
    values_.resize(count);
    gather_values(picture_.marks, first, offsets_.data(), count, values_.data());
    tint_marked(values_, colours);
  }

 private:
  void look_up(Index first, Index count, Argb* colours) const {
    const std::uint8_t* row = picture_.tensor.data<std::uint8_t>() + first;
    const Index stride = picture_.plane.channels() == 1 ? 0 : picture_.plane.channel_stride();
    for (Index i = 0; i < count; ++i) {
      const std::uint8_t* cell = row + offsets_[i];
      colours[i] = (table_[cell[0]] & 0xffff0000) | (table_[cell[stride]] & 0xff00) |
                   (table_[cell[2 * stride]] & 0xff);
    }
  }

  void calculate(Index first, Index count, Argb* colours) {
    const Plane& plane = picture_.plane;
    values_.resize(count * plane.channels());
    for (Index c = 0; c < plane.channels(); ++c)
      gather_values(picture_.tensor, first + c * plane.channel_stride(), offsets_.data(), count,
                    &values_[c * count]);
    colour_cells(picture_.colouring, values_.data(), plane.channels(), count, colours);
  }

  const Picture& picture_;
  const Dims& offsets_;
  bool by_table_;
  std::array<Argb, 256> table_;
  std::vector<double> values_;
};

void render_nearest(const Picture& picture, const Viewport& viewport, Argb* pixels, const Context& context) {
  const Plane& plane = picture.plane;
  const ColumnSamples columns(plane, viewport);
  context.for_chunks(viewport.height, kRowsPerChunk, [&](Range rows) {
    RowColourer colourer(picture, columns.offsets);
    std::vector<Argb> colours(columns.cells.size());
    for (Index y = rows.start; y < rows.stop; ++y) {
      Argb* row = pixels + y * viewport.width;
      const Index cell = cell_at(viewport.top, viewport.scale, static_cast<double>(y) + 0.5);
      if (y > rows.start && cell == cell_at(viewport.top, viewport.scale, static_cast<double>(y) - 0.5)) {
        std::copy_n(row - viewport.width, viewport.width, row);
        continue;
      }
      const Index offset = plane.down().offset(cell);
      const Index count = offset < 0 ? 0
                                     : std::ranges::lower_bound(columns.cells, plane.row_length(cell)) -
                                           columns.cells.begin();
      if (count > 0) colourer.colour(plane.base() + offset, count, colours.data());
      for (int x = 0; x < viewport.width; ++x) {
        const int sample = columns.sample_of_pixel[x];
        row[x] = sample >= 0 && sample < count ? colours[sample] : 0;
      }
    }
  });
}

// Gathers the cells under one row of pixels.
class AreaRow {
 public:
  AreaRow(const Picture& picture, const Dims& edges)
      : picture_(picture),
        edges_(edges),
        width_(std::ssize(edges) - 1),
        sums_(width_ * picture.plane.channels()),
        squares_(picture.colouring.map == ColourMap::diverging && picture.plane.channels() == 1 &&
                         !picture.keeps_peaks && picture.colouring.lo == -picture.colouring.hi
                     ? width_
                     : 0),
        marks_(picture.marks ? width_ : 0),
        counts_(width_) {}

  void add(Index y) {
    const Plane& plane = picture_.plane;
    if (plane.down().offset(y) < 0) return;
    const Range shown = Range{edges_.front(), edges_.back()}.cut_to(plane.row_length(y));
    PlaneSide across = plane.across();
    if (across.extent == 1 && across.gap == 0) across = {across.tiles, across.tile_stride};
    const Range tiles = across.tiles_in(shown);
    for (Index tile = tiles.start; tile < tiles.stop; ++tile) {
      const Index stop = std::min(shown.stop, across.tile(tile).stop);
      for (Index x = std::max(shown.start, across.tile(tile).start); x < stop; x += kCellsAtOnce) {
        add_run(x, {plane.base() + plane.down().offset(y) + across.offset(x),
                    std::min(kCellsAtOnce, stop - x), across.stride});
      }
    }
  }

  void finish(Argb* row) {
    for (Index i = 0; !picture_.keeps_peaks && i < std::ssize(sums_); i += width_) {
      for (Index x = 0; x < width_; ++x)
        sums_[i + x] = counts_[x] == 0 ? 0 : sums_[i + x] / counts_[x] / kHeadroom;
    }
    for (std::size_t x = 0; x < squares_.size(); ++x) {
      if (counts_[x] > 0 && std::isfinite(sums_[x]))
        sums_[x] = std::copysign(picture_.colouring.hi * std::sqrt(std::min(1.0, squares_[x] / counts_[x])),
                                 sums_[x]);
    }
    colour_cells(picture_.colouring, sums_.data(), picture_.plane.channels(), width_, row);
    tint_marked(marks_, row);
    for (Index x = 0; x < width_; ++x) row[x] = counts_[x] == 0 ? 0 : row[x];
  }

 private:
  // Scaled down, so that a sum of finite values stays finite.
  static constexpr double kHeadroom = 0x1p-40;

  template <class Use>
  void for_pixels(Index x, Index count, Use use) const {
    for (Index pixel = std::ranges::upper_bound(edges_, x) - edges_.begin() - 1;
         pixel < width_ && edges_[pixel] < x + count; ++pixel) {
      use(pixel, Range{edges_[pixel] - x, edges_[pixel + 1] - x}.cut_to(count));
    }
  }

  void keep_peak(double& peak, Range cells) const {
    for (Index i = cells.start; i < cells.stop; ++i) {
      if (std::isnan(values_[i]) || std::abs(values_[i]) > std::abs(peak)) peak = values_[i];
    }
  }

  void add_run(Index x, Run run) {
    for_pixels(x, run.count,
               [&](Index pixel, Range cells) { counts_[pixel] += static_cast<double>(cells.size()); });
    for (Index c = 0; c < picture_.plane.channels(); ++c) {
      read_values(picture_.tensor, {run.first + c * picture_.plane.channel_stride(), run.count, run.stride},
                  values_.data());
      for_pixels(x, run.count, [&](Index pixel, Range cells) {
        if (picture_.keeps_peaks) return keep_peak(sums_[c * width_ + pixel], cells);
        double sum = 0;
        for (Index i = cells.start; i < cells.stop; ++i) sum += values_[i] * kHeadroom;
        sums_[c * width_ + pixel] += sum;
        if (squares_.empty()) return;
        const double share = 1 / picture_.colouring.hi;
        sum = 0;
        for (Index i = cells.start; i < cells.stop; ++i) sum += (values_[i] * share) * (values_[i] * share);
        squares_[pixel] += sum;
      });
    }
    if (!picture_.marks) return;
    read_values(picture_.marks, run, values_.data());
    for_pixels(x, run.count, [&](Index pixel, Range cells) {
      for (Index i = cells.start; i < cells.stop; ++i) marks_[pixel] = std::max(marks_[pixel], values_[i]);
    });
  }

  const Picture& picture_;
  const Dims& edges_;
  Index width_;
  std::vector<double> sums_;
  std::vector<double> squares_;  // Of the values as shares of the range's end.
  std::vector<double> marks_;
  std::vector<double> counts_;
  std::array<double, kCellsAtOnce> values_;
};

// `edges` are the cells at which each pixel of a row starts, and the last one ends.
void render_area(const Picture& picture, const Viewport& viewport, const Dims& edges, Argb* pixels,
                 const Context& context) {
  context.for_chunks(
      viewport.height, std::max<Index>(1, static_cast<Index>(kRowsPerChunk * viewport.scale)),
      [&](Range rows) {
        for (Index y = rows.start; y < rows.stop; ++y) {
          const auto edge = [&](Index pixel) {
            return cell_at(viewport.top + 0.5, viewport.scale, static_cast<double>(pixel));
          };
          const Range cells = Range{edge(y), edge(y + 1)}.cut_to(picture.plane.down().length());
          AreaRow row(picture, edges);
          for (Index cell = cells.start; cell < cells.stop; ++cell) {
            // The cells of a stretched element count once.
            if (cell == cells.start ||
                picture.plane.down().offset(cell) != picture.plane.down().offset(cell - 1))
              row.add(cell);
          }
          row.finish(pixels + y * (std::ssize(edges) - 1));
        }
      });
}

// The elements of a plane that is stretched across are averaged down their columns, and then widened.
void render_widened(const Picture& picture, const Viewport& viewport, const Dims& edges, Argb* pixels,
                    const Context& context) {
  const PlaneSide& across = picture.plane.across();
  const auto element_at = [&](Index cell) {
    return std::clamp<Index>(cell, 0, across.extent) * across.elements / across.extent;
  };
  Dims own(edges.size());
  std::ranges::transform(edges, own.begin(), element_at);
  own.push_back(std::min(own.back() + 1, across.elements));
  own.erase(std::unique(own.begin(), own.end()), own.end());
  Picture narrow = picture;
  narrow.plane =
      Plane(picture.plane.dims(), {picture.plane.arrangement().roles, picture.plane.arrangement().position});
  const Index width = std::ssize(own) - 1;
  std::vector<Argb> averaged(width * viewport.height);
  if (width > 0) render_area(narrow, viewport, own, averaged.data(), context);
  for (Index x = 0; x < viewport.width; ++x) {
    const Index source = Range{0, across.extent}.contains(edges[x])
                             ? std::ranges::lower_bound(own, element_at(edges[x])) - own.begin()
                             : -1;
    for (Index y = 0; y < viewport.height; ++y)
      pixels[y * viewport.width + x] = source < 0 ? 0 : averaged[y * width + source];
  }
}

// Each tile is a picture of its own, with its own range and place in the tensor.
void render_tiles_apart(const Picture& picture, const Viewport& viewport, Sampling sampling, Argb* pixels,
                        const Context& context) {
  std::fill_n(pixels, Index{viewport.width} * viewport.height, 0);
  const Plane& plane = picture.plane;
  const auto pixels_of = [&](Range cells, double edge, int length) {
    const auto pixel = [&](Index cell) {
      return static_cast<Index>(
          std::ceil(std::clamp((static_cast<double>(cell) - edge) * viewport.scale, -1.0, 1e9) - 0.5));
    };
    return Range{pixel(cells.start), pixel(cells.stop)}.cut_to(length);
  };
  const Range rows = plane.down().tiles_in(viewport.cells().rows);
  const Range columns = plane.across().tiles_in(viewport.cells().columns);
  context.for_chunks(rows.size(), 1, [&](Range row) {
    Picture own = picture;
    const Range cells = plane.down().tile(rows.start + row.start);
    const Range down = pixels_of(cells, viewport.top, viewport.height);
    for (Index column = columns.start; column < columns.stop && down.size() > 0; ++column) {
      const Range across = pixels_of(plane.across().tile(column), viewport.left, viewport.width);
      const Index left = plane.across().tile(column).start;
      if (across.size() == 0 || left >= plane.row_length(cells.start)) continue;
      own.plane = plane.tile(plane.tile_number(rows.start + row.start, column));
      own.colouring = colouring_at(picture, cells.start, left);
      std::vector<Argb> tile(down.size() * across.size());
      render_frame(
          own,
          {viewport.scale,
           viewport.left - static_cast<double>(left) + static_cast<double>(across.start) / viewport.scale,
           viewport.top - static_cast<double>(cells.start) + static_cast<double>(down.start) / viewport.scale,
           static_cast<int>(across.size()), static_cast<int>(down.size())},
          sampling, tile.data(), context.unreported());
      for (Index y = 0; y < down.size(); ++y)
        std::copy_n(&tile[y * across.size()], across.size(),
                    pixels + (down.start + y) * viewport.width + across.start);
    }
  });
}

}  // namespace

void lay_over(Argb background, Argb* pixels, Index count) {
  constexpr Index kTogether = 16;
  for (Argb* group = pixels; group < pixels + count; group += kTogether) {
    const std::span some(group, std::min(kTogether, pixels + count - group));
    // Nearly every pixel is clear or opaque, and this loop has no branch.
    Argb all = 0xffffffff;
    for (Argb& pixel : some) all &= pixel = pixel == 0 ? background : pixel;
    if (all >> 24 == 0xff) continue;
    for (Argb& pixel : some) pixel += blend(background, 0, (pixel >> 24) / 255.0);
  }
}

Argb colour_of(Mark mark) {
  constexpr std::array<Argb, 5> kColours = {0, 0xffffffff, 0xffe69f00, 0xffd62f4b, 0xff566175};
  return kColours[static_cast<std::size_t>(mark)];
}

CellBlock Viewport::cells() const {
  return {{cell_at(top, scale, 0), cell_at(top, scale, height) + 1},
          {cell_at(left, scale, 0), cell_at(left, scale, width) + 1}};
}

void render_frame(const Picture& picture, const Viewport& viewport, Sampling sampling, Argb* pixels,
                  const Context& context) {
  if (picture.plane.empty()) {
    std::fill_n(pixels, Index{viewport.width} * viewport.height, 0);
  } else if (picture.backdrop) {
    render_overlay(picture, viewport, sampling, pixels, context);
  } else if (picture.colouring.tiles || picture.plane.arrangement().tile_order) {
    render_tiles_apart(picture, viewport, sampling, pixels, context);
  } else if (sampling == Sampling::nearest || viewport.scale >= 1) {
    render_nearest(picture, viewport, pixels, context);
  } else {
    Dims edges(viewport.width + 1);
    for (int x = 0; x <= viewport.width; ++x) edges[x] = cell_at(viewport.left + 0.5, viewport.scale, x);
    const bool is_widened = picture.plane.across().extent != picture.plane.across().elements;
    (is_widened ? render_widened : render_area)(picture, viewport, edges, pixels, context);
  }
}

}  // namespace fovea
