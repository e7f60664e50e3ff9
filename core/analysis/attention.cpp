#include "core/analysis/attention.h"

#include <cstring>

#include "core/placement/places.h"
#include "core/render/frame.h"
#include "core/tensor/layout.h"

namespace fovea {
namespace {

constexpr std::uint8_t kNoLevel = 255;

bool is_at_border(const Placing& placing, Point anchor) {
  // In pixels, the last location that a policy can be clipped to is extent - 1.
  const double last_pixel = placing.units && placing.units->counts_pixels ? 1 : 0;
  const auto along = [&](double point, Index extent) {
    const double margin = kBorderShare * static_cast<double>(extent);
    return point <= margin || point >= static_cast<double>(extent) - std::max(margin, last_pixel);
  };
  return along(anchor.y, placing.in.height) || along(anchor.x, placing.in.width);
}

class SeenBuilder {
 public:
  SeenBuilder(const Placing& placing, const Tensor& output, const Seen& start)
      : in_(placing.in),
        patches_(placing.stacked()),
        output_(output),
        image_(image_spec(output.dtype(), Shape(Dims()), in_), "the seen image"),
        levels_({DType::uint8, Shape({in_.height, in_.width})}, "the seen image") {
    if (start.image) {
      std::memcpy(image_.bytes(), start.image.bytes(), start.image.byte_size());
      std::memcpy(levels_.bytes(), start.levels.bytes(), start.levels.byte_size());
    } else {
      std::memset(image_.bytes(), 0, image_.size() * size_of(output.dtype()));
      std::fill_n(levels_.data<std::uint8_t>(), levels_.size(), kNoLevel);
    }
  }

  // Only the rows in `band`, so that threads can share the image.
  void lay(const Footprint& footprint, Index patch, Index level, Range band) {
    for_each_block(footprint, in_, [&](const Window& block) {
      for (Index y = std::max(band.start, block.rows.start); y < std::min(band.stop, block.rows.stop); ++y)
        lay_row(footprint, patch, static_cast<std::uint8_t>(level), y, block.columns);
    });
  }

  Seen finish(Range glimpses) {
    TensorBuilder marks({DType::uint8, Shape(image_.dims())}, "the seen image");
    const Index pixels = levels_.size();
    const Index step = in_.x_stride();
    const auto* levels = levels_.data<std::uint8_t>();
    for (Index channel = 0; channel < in_.channels; ++channel) {
      Mark* first = marks.data<Mark>() + channel * in_.channel_stride();
      for (Index i = 0; i < pixels; ++i) first[i * step] = levels[i] == kNoLevel ? Mark::unseen : Mark::none;
    }
    const Index seen = pixels - std::count(levels, levels + pixels, kNoLevel);
    return {image_.finish(), marks.finish(),
            static_cast<double>(seen) / static_cast<double>(std::max<Index>(1, pixels)), glimpses,
            levels_.finish()};
  }

 private:
  void lay_row(const Footprint& footprint, Index patch, std::uint8_t level, Index y, Range columns) {
    const auto cell_of = [](double share, Index cells) {
      return std::clamp<Index>(static_cast<Index>(share * static_cast<double>(cells)), 0, cells - 1);
    };
    const Index bytes = size_of(output_.dtype());
    const Index planes = in_.channels_first ? in_.channels : 1;
    std::byte* to = image_.bytes();
    const std::byte* from = output_.bytes();
    auto* levels = levels_.data<std::uint8_t>() + y * in_.width;
    for (Index x = columns.start; x < columns.stop; ++x) {
      if (levels[x] < level) continue;
      levels[x] = level;
      const Point share = footprint.share_at({static_cast<double>(x) + 0.5, static_cast<double>(y) + 0.5});
      Pixel cell{patch, cell_of(share.y, patches_.height), cell_of(share.x, patches_.width)};
      for (; cell.channel < planes; ++cell.channel)
        std::memcpy(to + in_.flat({0, y, x, cell.channel}) * bytes, from + patches_.flat(cell) * bytes,
                    bytes * in_.x_stride());
    }
  }

  ImageGeometry in_;
  ImageGeometry patches_;
  const Tensor& output_;
  TensorBuilder image_;
  TensorBuilder levels_;
};

}  // namespace

Visits count_visits(const Placing& placing, const Tensor& places, Range glimpses, const Context& context,
                    const GlimpseFilter& counts_it) {
  const ImageGeometry& in = placing.in;
  TensorBuilder counts({DType::int64, Shape({in.height, in.width})}, "the heat map");
  auto* cells = counts.data<Index>();
  std::fill_n(cells, counts.size(), 0);
  // Each window marks its corners, and running sums spread the marks, so a window costs the same at any size.
  const auto mark = [&](Index y, Index x, Index change) {
    if (y < in.height && x < in.width) cells[y * in.width + x] += change;
  };
  const auto cover = [&](const Window& block) {
    mark(block.rows.start, block.columns.start, 1);
    mark(block.rows.start, block.columns.stop, -1);
    mark(block.rows.stop, block.columns.start, -1);
    mark(block.rows.stop, block.columns.stop, 1);
  };
  Visits visits;
  context.in_order().for_chunks(glimpses.size(), kChunkElements, [&](Range chunk) {
    for (Index i = chunk.start; i < chunk.stop; ++i) {
      if (counts_it && !counts_it(glimpses.start + i)) continue;
      ++visits.locations;
      const Place place = place_at(places, placing, glimpses.start + i);
      for_each_block(placing.footprint(place, 0), in, cover);
      for (Index level = 0; level < placing.levels; ++level)
        visits.fill_share += 1 - share_inside(placing.footprint(place, level), in);
      if (is_at_border(placing, anchor_of(placing, place))) ++visits.border_share;
    }
  });
  context.in_order().for_chunks(in.height, items_per_chunk(in.width), [&](Range rows) {
    for (Index* row = cells + rows.start * in.width; row < cells + rows.stop * in.width; row += in.width) {
      std::partial_sum(row, row + in.width, row);
      if (row > cells) std::transform(row, row + in.width, row - in.width, row, std::plus());
    }
  });
  const auto locations = static_cast<double>(std::max<Index>(1, visits.locations));
  visits.fill_share /= locations * static_cast<double>(placing.levels);
  visits.border_share /= locations;
  visits.counts = counts.finish();
  return visits;
}

Seen rebuild_seen(const Placing& placing, const Tensor& places, const Tensor& output, Range glimpses,
                  const Seen& earlier, const Context& context, const GlimpseFilter& counts_it) {
  const bool continues =
      earlier.image && earlier.glimpses.start == glimpses.start && earlier.glimpses.stop <= glimpses.stop;
  SeenBuilder seen(placing, output, continues ? earlier : Seen());
  const ImageGeometry& in = placing.in;
  context.for_chunks(in.height, items_per_chunk(in.width * in.channels), [&](Range band) {
    for (Index glimpse = continues ? earlier.glimpses.stop : glimpses.start; glimpse < glimpses.stop;
         ++glimpse) {
      if (counts_it && !counts_it(glimpse)) continue;
      const Place place = place_at(places, placing, glimpse);
      for (Index level = 0; level < placing.levels; ++level)
        seen.lay(placing.footprint(place, level), glimpse * placing.levels + level, level, band);
    }
  });
  return seen.finish(glimpses);
}

}  // namespace fovea
