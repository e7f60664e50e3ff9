#include <cstring>
#include <optional>

#include "core/base/short_copy.h"
#include "core/ops/glimpse/kernels.h"
#include "core/ops/glimpse/windows.h"
#include "core/simd/arrays.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

// A run of fill is drawn in about the time that the processor's prefetcher can work ahead.
constexpr Index kInterleavedRun = 96;
// The scan of the next image, spread evenly over the fill of this one.
struct ReadAhead {
  simd::ExtremesScan scan;
  Index elements_per_cell;
};

class RowWriter {
 public:
  /// `next_image`, if given, is advanced between short runs of fill.
  RowWriter(const Tensor& input, const GlimpseGeometry& geometry, const Fill& fill, TensorBuilder& out,
            ReadAhead* next_image = nullptr)
      : input_(input),
        geometry_(geometry),
        drawer_(fill, out.dtype()),
        out_(out),
        next_image_(next_image),
        planes_(geometry.in.channels_first ? geometry.in.channels : 1),
        pixel_bytes_(geometry.in.x_stride() * size_of(input.dtype())) {}

  void write(Index glimpse, const Window& window, Range rows) {
    const Index width = geometry_.glimpses.width;
    const Window inside = window.cut_to(geometry_.in);
    const Index left = inside.columns.start - window.columns.start;
    const Index copied = inside.columns.size();
    if (copied * geometry_.in.x_stride() < kShortestRunOfFill / 2) return write_narrow(glimpse, window, rows);
    const Index ahead = 4 * geometry_.in.width * pixel_bytes_;
    const Index fetched = std::min<Index>(1024, copied * pixel_bytes_ + 32);
    // Fill that ends one row and fill that starts the next are adjacent, and drawn together.
    Index filled_to = rows.start * width;
    for (Index y = rows.start; y < rows.stop; ++y) {
      if (!inside.rows.contains(window.rows.start + y)) continue;
      fill(glimpse, {filled_to, y * width + left});
      for (Index plane = 0; plane < planes_; ++plane) {
        const Pixel source{geometry_.image_of(glimpse), window.rows.start + y, inside.columns.start, plane};
        const std::byte* from = input_.bytes(geometry_.in.flat(source));
        // The hardware cannot know where the next short row starts.
        for (Index line = 0; line < fetched; line += 64) __builtin_prefetch(from + ahead + line);
        std::memcpy(out_.bytes(geometry_.glimpses.flat({glimpse, y, left, plane})), from,
                    copied * pixel_bytes_);
      }
      filled_to = y * width + left + copied;
    }
    fill(glimpse, {filled_to, rows.stop * width});
  }

 private:
  // Fills everything, and copies over it.
  void write_narrow(Index glimpse, const Window& window, Range rows) {
    const ImageGeometry& in = geometry_.in;
    const ImageGeometry& shape = geometry_.glimpses;
    const Window wanted{{window.rows.start + rows.start, window.rows.start + rows.stop}, window.columns};
    if (!wanted.is_inside(in)) fill(glimpse, {rows.start * shape.width, rows.stop * shape.width});
    const Window inside = wanted.cut_to(in);
    const Index height = inside.rows.size();
    if (height == 0 || inside.columns.size() == 0) return;
    const Index in_row = in.width * pixel_bytes_;
    const Index out_row = shape.width * pixel_bytes_;
    with_short_copy(inside.columns.size() * pixel_bytes_, [&](auto copy) {
      for (Index plane = 0; plane < planes_; ++plane) {
        const std::byte* from = input_.bytes(
            in.flat({geometry_.image_of(glimpse), inside.rows.start, inside.columns.start, plane}));
        std::byte* to = out_.bytes(shape.flat({glimpse, inside.rows.start - window.rows.start,
                                               inside.columns.start - window.columns.start, plane}));
        for (Index y = 0; y < height; ++y) copy(to + y * out_row, from + y * in_row);
      }
    });
  }

  // `pixels` count through the glimpse row by row.
  void fill(Index glimpse, Range pixels) {
    if (pixels.size() == 0) return;
    const ImageGeometry& shape = geometry_.glimpses;
    if (geometry_.noise == Noise::zero) {
      for (Index plane = 0; plane < planes_; ++plane) {
        std::memset(out_.bytes(shape.flat({glimpse, 0, pixels.start, plane})), 0,
                    pixels.size() * pixel_bytes_);
      }
      return;
    }
    const Index channels = shape.channels;
    const Index run = next_image_ ? kInterleavedRun : FillDrawer::kMostAtOnce;
    for (Index at = pixels.start * channels, count = 0; at < pixels.stop * channels; at += count) {
      const Pixel first{glimpse, 0, at / channels, at % channels};
      // Runs end with a block of the generator, so that none is drawn twice.
      count = std::min(run - geometry_.draw_index(first) % kPerBlock<float>, pixels.stop * channels - at);
      if (next_image_) next_image_->scan.advance(count * next_image_->elements_per_cell);
      if (planes_ > 1) {
        write_planes(glimpse, at, count, drawer_.draw(first, count));
      } else if (out_.dtype() == DType::float32) {
        drawer_.draw_into(first, count, out_.data<float>() + shape.flat(first));
      } else {
        write_values(out_, {shape.flat(first), count}, drawer_.draw(first, count));
      }
    }
  }

  void write_planes(Index glimpse, Index at, Index count, const double* values) {
    for (Index lead = 0; lead < std::min(planes_, count); ++lead) {
      Index length = 0;
      for (Index i = lead; i < count; i += planes_) plane_[length++] = values[i];
      const Pixel first{glimpse, 0, (at + lead) / planes_, (at + lead) % planes_};
      write_values(out_, {geometry_.glimpses.flat(first), length}, plane_.data());
    }
  }

  const Tensor& input_;
  const GlimpseGeometry& geometry_;
  FillDrawer drawer_;
  TensorBuilder& out_;
  ReadAhead* next_image_;
  Index planes_;
  Index pixel_bytes_;

  std::array<double, FillDrawer::kMostAtOnce> plane_;
};

// Each image is measured and then cut while it is still in cache. Finding the range of float32 only waits for
// memory, so that is done for the next image while this one's fill is drawn.
void extract_image_by_image(const Tensor& input, const GlimpseGeometry& geometry,
                            std::span<const Window> windows, Range images, TensorBuilder& out) {
  const Index image_size = geometry.in.image_size();
  const bool reads_ahead =
      geometry.noise == Noise::uniform && input.dtype() == DType::float32 && image_size > 0;
  const auto filled_cells = [&](Index image) {
    const Range own = geometry.glimpses_of(image);
    Index cells = own.size() * geometry.glimpses.image_size();
    for (Index glimpse = own.start; glimpse < own.stop; ++glimpse) {
      const Window inside = windows[glimpse].cut_to(geometry.in);
      cells -= inside.rows.size() * inside.columns.size() * geometry.in.channels;
    }
    return cells;
  };
  std::optional<ReadAhead> ahead;
  for (Index image = images.start; image < images.stop; ++image) {
    const Index cells = filled_cells(image);
    const auto found = ahead ? std::optional(ahead->scan.finish()) : std::nullopt;
    FillRanges ranges;
    if (found && found->all_finite()) {
      ranges =
          std::make_shared<std::vector<FillRange>>(geometry.in.channels, FillRange{found->lo, found->hi});
    } else if (cells > 0) {
      ranges = image_fill_ranges(input, geometry, image, {.threads = 1});
    }
    ahead.reset();
    if (reads_ahead && cells > 0 && images.contains(image + 1) && filled_cells(image + 1) > 0)
      ahead = {{input.data<float>() + (image + 1) * image_size, image_size}, ceil_div(image_size, cells)};

    const Fill fill(geometry, ranges, image);
    RowWriter writer(input, geometry, fill, out, ahead ? &*ahead : nullptr);
    const Range own = geometry.glimpses_of(image);
    for (Index glimpse = own.start; glimpse < own.stop; ++glimpse)
      writer.write(glimpse, windows[glimpse], {0, geometry.glimpses.height});
  }
}

// The same for images so small that setting each one up would cost more than cutting it.
void extract_together(const Tensor& input, const GlimpseGeometry& geometry, std::span<const Window> windows,
                      Range images, TensorBuilder& out) {
  GlimpseGeometry part = geometry;
  part.in.images = images.size();
  const Index image_size = geometry.in.image_size();
  const Range own{images.start * geometry.per_image, images.stop * geometry.per_image};
  const Fill fill(geometry,
                  fill_ranges(input.view({images.size() * image_size}, images.start * image_size), part,
                              windows.subspan(own.start, own.size()), {.threads = 1}),
                  images.start);
  RowWriter writer(input, geometry, fill, out);
  for (Index glimpse = own.start; glimpse < own.stop; ++glimpse)
    writer.write(glimpse, windows[glimpse], {0, geometry.glimpses.height});
}

}  // namespace

void extract_glimpse_reference(const Call& call, TensorBuilder& out, const Context& context) {
  const Tensor& input = call.inputs[kImages];
  const GlimpseGeometry geometry = glimpse_geometry(call);
  const std::vector<Window> windows = all_windows(geometry, call.inputs[kOffsets], context);
  const Fill fill(geometry, fill_ranges(input, geometry, windows, context));
  context.for_chunks(out.size(), kChunkElements, [&](Range chunk) {
    for (Index flat = chunk.start; flat < chunk.stop; ++flat) {
      const Pixel cell = geometry.glimpses.pixel(flat);
      const Window& window = windows[cell.image];
      const Pixel source{geometry.image_of(cell.image), window.rows.start + cell.y,
                         window.columns.start + cell.x, cell.channel};
      if (window.cut_to(geometry.in).contains(source.y, source.x)) {
        std::memcpy(out.bytes(flat), input.bytes(geometry.in.flat(source)), size_of(input.dtype()));
      } else {
        write_value(out, flat, fill.at(cell));
      }
    }
  });
}

void extract_glimpse_cpu(const Call& call, TensorBuilder& out, const Context& context) {
  const Tensor& input = call.inputs[kImages];
  const GlimpseGeometry geometry = glimpse_geometry(call);
  const std::vector<Window> windows = all_windows(geometry, call.inputs[kOffsets], context);
  const ImageGeometry& shape = geometry.glimpses;
  constexpr Index kLeastImagesToShare = 64;
  const Index images = geometry.in.images;
  if (!context.cache && geometry.noise != Noise::zero && images >= kLeastImagesToShare) {
    const Index in_a_row = std::clamp<Index>(images / (8 * Index{context.thread_count()}), 1, 16);
    const bool are_small = geometry.in.image_size() <= 4096;
    context.for_chunks(
        images, std::max(in_a_row, items_per_chunk(geometry.in.image_size())), [&](Range chunk) {
          (are_small ? extract_together : extract_image_by_image)(input, geometry, windows, chunk, out);
        });
    return;
  }
  const Fill fill(geometry, fill_ranges(input, geometry, windows, context));
  context.for_chunks(
      shape.images * shape.height, items_per_chunk(shape.width * shape.channels), [&](Range rows) {
        RowWriter writer(input, geometry, fill, out);
        for (Index glimpse = rows.start / shape.height; glimpse * shape.height < rows.stop; ++glimpse) {
          const Index top = glimpse * shape.height;
          writer.write(glimpse, windows[glimpse],
                       Range{rows.start - top, rows.stop - top}.cut_to(shape.height));
        }
      });
}

}  // namespace fovea
