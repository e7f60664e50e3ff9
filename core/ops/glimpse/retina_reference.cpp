#include "core/ops/glimpse/kernels.h"
#include "core/ops/glimpse/windows.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

struct Level {
  Index number;
  GlimpseGeometry wide;
  std::vector<Window> windows;
  Fill fill;
};

Level level_of(const Call& call, const GlimpseGeometry& geometry, Index number, const FillRanges& ranges,
               const Context& context) {
  const GlimpseGeometry wide = geometry.level(number);
  return {number, wide, all_windows(wide, call.inputs[kOffsets], context), Fill(wide, ranges)};
}

// Calls `write_row(level, glimpse, y)` for every output row.
void for_level_rows(const Call& call, const Context& context,
                    const std::function<void(const Level&, Index, Index)>& write_row) {
  const GlimpseGeometry geometry = glimpse_geometry(call);
  std::vector<Window> reach = all_windows(geometry, call.inputs[kOffsets], context);
  for (Index number = 1; number < geometry.scales; ++number) {
    for (Index glimpse = 0; glimpse < std::ssize(reach); ++glimpse) {
      if (reach[glimpse].is_inside(geometry.in))
        reach[glimpse] = window_at(geometry.level(number), call.inputs[kOffsets], glimpse);
    }
  }
  const FillRanges ranges = fill_ranges(call.inputs[kImages], geometry, reach, context);
  const ImageGeometry& shape = geometry.glimpses;
  for (Index number = 0; number < geometry.scales; ++number) {
    const Level level = level_of(call, geometry, number, ranges, context);
    const Index row_work = (shape.width * shape.channels) << (2 * number);
    context.for_chunks(shape.images * shape.height, items_per_chunk(row_work), [&](Range rows) {
      for (Index row = rows.start; row < rows.stop; ++row)
        write_row(level, row / shape.height, row % shape.height);
    });
  }
}

// The rows of a window are summed down its columns, in the order that the image has them, and only then
// across.
class RowSums {
 public:
  RowSums(const Tensor& input, const Level& level, Index glimpse)
      : input_(input),
        level_(level),
        glimpse_(glimpse),
        line_{1, 1, level.wide.glimpses.width, level.wide.in.channels, level.wide.in.channels_first},
        weight_(block_weight(level.number)),
        sums_(line_.image_size(), 0) {}

  void add_row(Index y) {
    const Window& window = level_.windows[glimpse_];
    const Window inside = window.cut_to(level_.wide.in);
    const bool crosses = inside.rows.contains(window.rows.start + y) && inside.columns.size() > 0;
    const Index left = crosses ? inside.columns.start - window.columns.start : 0;
    const Range copied{left, crosses ? left + inside.columns.size() : 0};
    add_fill(y, {0, copied.start});
    for (Index channel = 0; crosses && channel < line_.channels; channel += line_.x_stride()) {
      const Pixel first{level_.wide.image_of(glimpse_), window.rows.start + y, inside.columns.start, channel};
      const Run run{level_.wide.in.flat(first), copied.size() * line_.x_stride()};
      double* to = &sums_[line_.flat({0, 0, left, channel})];
      input_.dtype() == DType::float64 ? add(input_.data<double>() + run.first, run.count, to)
                                       : add(floats_of(input_, run, row_), run.count, to);
    }
    add_fill(y, {copied.stop, window.columns.size()});
  }

  void write(TensorBuilder& out, const ImageGeometry& stacked, Pixel first) {
    const Index depth = line_.x_stride();
    for (Index halving = 1; halving <= level_.number; ++halving) {
      for (Index pair = 0; pair < (std::ssize(sums_) / depth) >> halving; ++pair) {
        for (Index c = 0; c < depth; ++c)
          sums_[pair * depth + c] = sums_[2 * pair * depth + c] + sums_[(2 * pair + 1) * depth + c];
      }
    }
    for (first.channel = 0; first.channel < line_.channels; first.channel += depth)
      write_values(out, {stacked.flat(first), stacked.width * depth}, &sums_[first.channel * stacked.width]);
  }

 private:
  template <class Real>
  void add(const Real* values, Index count, double* to) const {
    const double weight = weight_;
    for (Index i = 0; i < count; ++i) to[i] += weight * values[i];
  }

  void add_fill(Index y, Range columns) {
    if (level_.wide.noise == Noise::zero) return;
    const bool is_wide = input_.dtype() == DType::float64;
    const Index channels = line_.channels;
    for_pieces({columns.start * channels, columns.stop * channels}, FillDrawer::kMostAtOnce, [&](Run run) {
      Pixel cell{glimpse_, y, run.first / channels, run.first % channels};
      const double* values = drawer_.draw(cell, run.count);
      if (!is_wide && line_.x_stride() == channels) {
        for (Index i = 0; i < run.count; ++i) sums_[run.first + i] += weight_ * static_cast<float>(values[i]);
        return;
      }
      for (Index i = 0; i < run.count; ++i) {
        sums_[line_.flat({0, 0, cell.x, cell.channel})] +=
            weight_ * (is_wide ? values[i] : static_cast<float>(values[i]));
        if (++cell.channel == channels) cell = {glimpse_, y, cell.x + 1, 0};
      }
    });
  }

  const Tensor& input_;
  const Level& level_;
  Index glimpse_;
  ImageGeometry line_;
  double weight_;
  Scratch<double> sums_;
  Scratch<float> row_;
  FillDrawer drawer_{level_.fill, input_.dtype() == DType::float64 ? DType::float64 : DType::float32};
};

}  // namespace

RetinaBlock average_block(const Tensor& input, const GlimpseGeometry& wide, const Window& window,
                          const Fill& fill, Index level, Pixel cell) {
  return average_block(
      wide, window, level, cell,
      [&](Index y, Index x) {
        return operand(input, wide.in.flat({wide.image_of(cell.image), y, x, cell.channel}));
      },
      [&](Pixel outside) { return fill.at(outside); });
}

void retina_reference(const Call& call, TensorBuilder& out, const Context& context) {
  const GlimpseGeometry geometry = glimpse_geometry(call);
  for_level_rows(call, context, [&](const Level& level, Index glimpse, Index y) {
    for (Index x = 0; x < geometry.glimpses.width; ++x) {
      for (Index channel = 0; channel < geometry.in.channels; ++channel) {
        const RetinaBlock block = average_block(call.inputs[kImages], level.wide, level.windows[glimpse],
                                                level.fill, level.number, {glimpse, y, x, channel});
        write_value(out, geometry.stacked().flat({glimpse * geometry.scales + level.number, y, x, channel}),
                    block.inside_share + block.fill_share);
      }
    }
  });
}

void retina_cpu(const Call& call, TensorBuilder& out, const Context& context) {
  const GlimpseGeometry geometry = glimpse_geometry(call);
  for_level_rows(call, context, [&](const Level& level, Index glimpse, Index y) {
    RowSums sums(call.inputs[kImages], level, glimpse);
    for (Index row = y << level.number; row < (y + 1) << level.number; ++row) sums.add_row(row);
    sums.write(out, geometry.stacked(), {glimpse * geometry.scales + level.number, y});
  });
}

}  // namespace fovea
