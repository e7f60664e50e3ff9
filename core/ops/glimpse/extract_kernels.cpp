#include <cstring>

#include "core/ops/glimpse/kernels.h"
#include "core/ops/glimpse/windows.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

class RowWriter {
 public:
  RowWriter(const Tensor& input, const GlimpseGeometry& geometry, const Fill& fill, TensorBuilder& out)
      : input_(input),
        geometry_(geometry),
        drawer_(fill, out.dtype()),
        out_(out),
        planes_(geometry.in.channels_first ? geometry.in.channels : 1),
        pixel_bytes_(geometry.in.x_stride() * size_of(input.dtype())) {}

  void write(Index glimpse, const Window& window, Range rows) {
    const Index width = geometry_.glimpses.width;
    const Window inside = window.cut_to(geometry_.in);
    const Index left = inside.columns.start - window.columns.start;
    const Index copied = inside.columns.size();
    // Fill that ends one row and fill that starts the next are adjacent, and drawn together.
    Index filled_to = rows.start * width;
    for (Index y = rows.start; y < rows.stop && copied > 0; ++y) {
      if (!inside.rows.contains(window.rows.start + y)) continue;
      fill(glimpse, {filled_to, y * width + left});
      for (Index plane = 0; plane < planes_; ++plane) {
        const Pixel source{geometry_.image_of(glimpse), window.rows.start + y, inside.columns.start, plane};
        std::memcpy(out_.bytes(geometry_.glimpses.flat({glimpse, y, left, plane})),
                    input_.bytes(geometry_.in.flat(source)), copied * pixel_bytes_);
      }
      filled_to = y * width + left + copied;
    }
    fill(glimpse, {filled_to, rows.stop * width});
  }

 private:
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
    for (Index at = pixels.start * channels; at < pixels.stop * channels; at += FillDrawer::kMostAtOnce) {
      const Index count = std::min(FillDrawer::kMostAtOnce, pixels.stop * channels - at);
      const Pixel first{glimpse, 0, at / channels, at % channels};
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
  Index planes_;
  Index pixel_bytes_;

  std::array<double, FillDrawer::kMostAtOnce> plane_;
};

}  // namespace

void extract_glimpse_reference(const Call& call, TensorBuilder& out, const Context& context) {
  const Tensor& input = call.inputs[kImages];
  const GlimpseGeometry geometry = call.op->windows(call);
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
  const GlimpseGeometry geometry = call.op->windows(call);
  const std::vector<Window> windows = all_windows(geometry, call.inputs[kOffsets], context);
  const ImageGeometry& shape = geometry.glimpses;
  // With enough images to share out, each is measured and then cut while it is still in cache.
  constexpr Index kLeastImagesToShare = 64;
  if (!context.cache && geometry.noise != Noise::zero && geometry.in.images >= kLeastImagesToShare) {
    context.for_chunks(geometry.in.images, items_per_chunk(geometry.in.image_size()), [&](Range images) {
      for (Index image = images.start; image < images.stop; ++image) {
        const Range own = geometry.glimpses_of(image);
        const bool inside = std::all_of(&windows[own.start], &windows[own.start] + own.size(),
                                        [&](const Window& window) { return window.is_inside(geometry.in); });
        const Fill fill(geometry,
                        inside ? nullptr : image_fill_ranges(input, geometry, image, {.threads = 1}), image);
        RowWriter writer(input, geometry, fill, out);
        for (Index glimpse = own.start; glimpse < own.stop; ++glimpse)
          writer.write(glimpse, windows[glimpse], {0, shape.height});
      }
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
