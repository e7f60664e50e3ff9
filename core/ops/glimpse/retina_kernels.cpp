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

// The sums of one output row, in channels-last order.
class RowSums {
 public:
  RowSums(const Tensor& input, const Level& level, Index glimpse)
      : input_(input),
        level_(level),
        glimpse_(glimpse),
        channels_(level.wide.in.channels),
        weight_(block_weight(level.number)),
        sums_((level.wide.glimpses.width >> level.number) * channels_) {}

  void add_row(Index y) {
    const Window& window = level_.windows[glimpse_];
    const Window inside = window.cut_to(level_.wide.in);
    const bool crosses = inside.rows.contains(window.rows.start + y) && inside.columns.size() > 0;
    const Index left = crosses ? inside.columns.start - window.columns.start : 0;
    const Range copied{left, crosses ? left + inside.columns.size() : 0};
    add_fill(y, {0, copied.start});
    row_.resize(copied.size());
    for (Index channel = 0; crosses && channel < channels_; ++channel) {
      const Pixel first{level_.wide.image_of(glimpse_), window.rows.start + y, inside.columns.start, channel};
      read_values(input_, {level_.wide.in.flat(first), copied.size(), level_.wide.in.x_stride()},
                  row_.data());
      for (Index i = 0; i < copied.size(); ++i) add(left + i, channel, row_[i]);
    }
    add_fill(y, {copied.stop, window.columns.size()});
  }

  void write(TensorBuilder& out, const ImageGeometry& stacked, Pixel first) {
    row_.resize(stacked.width);
    for (first.channel = 0; first.channel < channels_; ++first.channel) {
      for (Index x = 0; x < stacked.width; ++x) row_[x] = sums_[x * channels_ + first.channel];
      write_values(out, {stacked.flat(first), stacked.width, stacked.x_stride()}, row_.data());
    }
  }

 private:
  void add(Index x, Index channel, double value) {
    sums_[(x >> level_.number) * channels_ + channel] +=
        weight_ * (input_.dtype() == DType::float64 ? value : static_cast<float>(value));
  }

  void add_fill(Index y, Range columns) {
    if (level_.wide.noise == Noise::zero) return;

    Pixel cell{glimpse_, y, columns.start, 0};
    for (Index left = columns.size() * channels_; left > 0; left -= FillDrawer::kMostAtOnce) {
      const Index count = std::min(left, FillDrawer::kMostAtOnce);
      const double* values = drawer_.draw(cell, count);
      for (Index i = 0; i < count; ++i) {
        add(cell.x, cell.channel, values[i]);
        if (++cell.channel == channels_) cell = {glimpse_, y, cell.x + 1, 0};
      }
    }
  }

  const Tensor& input_;
  const Level& level_;
  Index glimpse_;
  Index channels_;
  double weight_;
  std::vector<double> sums_;
  std::vector<double> row_;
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
