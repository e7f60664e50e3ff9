#include "core/analysis/attention.h"

#include <cstring>

#include "core/ops/glimpse/windows.h"
#include "core/render/frame.h"
#include "core/tensor/layout.h"

namespace fovea {
namespace {

bool is_at_border(Coordinates coordinates, float offset, Index extent) {
  const double point = offset_scale(coordinates, extent).point(offset);
  const double margin = kBorderShare * static_cast<double>(extent);
  // In pixels, the last location that a policy can be clipped to is extent - 1.
  return point <= margin ||
         point >= static_cast<double>(extent) - std::max(margin, coordinates.normalized ? 0 : 1.0);
}

}  // namespace

Visits count_visits(const GlimpseGeometry& geometry, const Tensor& offsets, Range glimpses,
                    const Context& context) {
  const ImageGeometry& in = geometry.in;
  TensorBuilder counts({DType::int64, Shape({in.height, in.width})}, "the heat map");
  auto* cells = counts.data<Index>();
  std::fill_n(cells, counts.size(), 0);
  // Each window marks its corners, and running sums spread the marks, so a window costs the same at any size.
  const auto mark = [&](Index y, Index x, Index change) {
    if (y < in.height && x < in.width) cells[y * in.width + x] += change;
  };
  Visits visits{.locations = glimpses.size()};
  context.in_order().for_chunks(glimpses.size(), kChunkElements, [&](Range chunk) {
    for (Index i = chunk.start; i < chunk.stop; ++i) {
      const Offset at = offset_at(offsets, geometry.coordinates, glimpses.start + i);
      const Window inside = geometry.window(at.y, at.x).cut_to(in);
      mark(inside.rows.start, inside.columns.start, 1);
      mark(inside.rows.start, inside.columns.stop, -1);
      mark(inside.rows.stop, inside.columns.start, -1);
      mark(inside.rows.stop, inside.columns.stop, 1);
      for (Index level = 0; level < geometry.scales; ++level)
        visits.fill_share += 1 - share_inside(geometry.level(level).window(at.y, at.x), in);
      if (is_at_border(geometry.coordinates, at.y, in.height) ||
          is_at_border(geometry.coordinates, at.x, in.width))
        ++visits.border_share;
    }
  });
  context.in_order().for_chunks(in.height, items_per_chunk(in.width), [&](Range rows) {
    for (Index* row = cells + rows.start * in.width; row < cells + rows.stop * in.width; row += in.width) {
      std::partial_sum(row, row + in.width, row);
      if (row > cells) std::transform(row, row + in.width, row - in.width, row, std::plus());
    }
  });
  const auto locations = static_cast<double>(std::max<Index>(1, glimpses.size()));
  visits.fill_share /= locations * static_cast<double>(geometry.scales);
  visits.border_share /= locations;
  visits.counts = counts.finish();
  return visits;
}

Seen rebuild_seen(const GlimpseGeometry& geometry, const Tensor& offsets, const Tensor& output,
                  Range glimpses, const Context& context) {
  const ImageGeometry& in = geometry.in;
  const Spec spec = image_spec(output.dtype(), Shape(Dims()), in);
  TensorBuilder image(spec, "the seen image");
  TensorBuilder marks({DType::uint8, spec.shape}, "the seen image");
  const Index bytes = size_of(output.dtype());
  std::memset(image.bytes(), 0, image.size() * bytes);
  std::fill_n(marks.data<Mark>(), marks.size(), Mark::unseen);
  const Index planes = in.channels_first ? in.channels : 1;
  const ImageGeometry patches = geometry.stacked();

  context.for_chunks(in.height, items_per_chunk(in.width * in.channels), [&](Range band) {
    for (Index turn = 0; turn < geometry.scales * glimpses.size(); ++turn) {
      const Index level = geometry.scales - 1 - turn / glimpses.size();
      const Index glimpse = glimpses.start + turn % glimpses.size();
      const Window window = window_at(geometry.level(level), offsets, glimpse);
      const Window inside = window.cut_to(in);
      for (Index y = std::max(band.start, inside.rows.start); y < std::min(band.stop, inside.rows.stop);
           ++y) {
        for (Index plane = 0; plane < planes; ++plane) {
          const Index to = in.flat({0, y, 0, plane});
          const Index from =
              patches.flat({glimpse * geometry.scales + level, (y - window.rows.start) >> level, 0, plane});
          std::fill_n(marks.data<Mark>() + to + inside.columns.start * in.x_stride(),
                      inside.columns.size() * in.x_stride(), Mark::none);
          for (Index x = inside.columns.start; x < inside.columns.stop; ++x) {
            std::memcpy(image.bytes(to + x * in.x_stride()),
                        output.bytes(from + ((x - window.columns.start) >> level) * in.x_stride()),
                        bytes * in.x_stride());
          }
        }
      }
    }
  });
  const auto seen = std::count(marks.data<Mark>(), marks.data<Mark>() + marks.size(), Mark::none);
  const double share = static_cast<double>(seen) / static_cast<double>(std::max<Index>(1, marks.size()));
  return {image.finish(), marks.finish(), share};
}

}  // namespace fovea
