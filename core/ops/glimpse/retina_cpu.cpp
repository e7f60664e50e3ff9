#include <bit>
#include <cstring>
#include "core/base/short_copy.h"
#include "core/ops/glimpse/kernels.h"
#include "core/ops/glimpse/retina_levels.h"
#include "core/ops/glimpse/windows.h"
#include "core/simd/block_sums.h"
#include "core/simd/transpose.h"
#include "core/tensor/values.h"

namespace fovea {

namespace {

// The cells that are pooled at once stay in the first cache.
constexpr Index kCellsAtOnce = 4096;

// Sums some rows of a level's plain glimpse down, and only then across.
template <class Real>
class LevelPooler {
 public:
  LevelPooler(const Tensor& input, const RetinaLevel& level, TensorBuilder& out)
      : input_(input),
        level_(level),
        shape_(level.wide.glimpses),
        planes_(shape_.channels / shape_.x_stride()),
        out_(out),
        drawer_(level.fill, dtype_of<Real>()) {}

  /// `first` is the flat position of the band's first cell, and `plane_size` the step to its next plane.
  void pool(Index glimpse, Range band, Index first, Index plane_size) {
    const Index side = Index{1} << level_.number;
    const Index width = shape_.y_stride();
    const Index depth = shape_.x_stride();
    const Index count = band.size() * (width >> level_.number);
    const auto write = [&](const auto* values) {
      for (Index plane = 0; plane < planes_; ++plane)
        write_values(out_, {first + plane * plane_size, count}, values + plane * count);
    };
    if (side == 1) return write(cut(glimpse, band));

    sums_.resize(planes_ * band.size() * width);
    std::memset(sums_.data(), 0, sums_.size() * sizeof(double));
    const Window& window = level_.windows[glimpse];
    const Window wanted{{window.rows.start + band.start * side, window.rows.start + band.stop * side},
                        window.columns};
    if (level_.wide.noise == Noise::zero || wanted.is_inside(level_.wide.in)) {
      add_from_image(glimpse, wanted);
    } else {
      add_with_noise(glimpse, band);
    }
    const Index pixels = planes_ * band.size() * shape_.width;
    for (Index halving = 1; halving <= level_.number; ++halving) {
      halved_.resize((pixels >> halving) * depth);
      simd::sum_pairs(sums_.data(), pixels >> halving, depth, halved_.data());
      sums_.swap(halved_);
    }
    write(sums_.data());
  }

 private:
  void add_from_image(Index glimpse, const Window& wanted) {
    const ImageGeometry& in = level_.wide.in;
    const Window inside = wanted.cut_to(in);
    const Index count = inside.columns.size() * in.x_stride();
    if (count == 0) return;
    const Index side = Index{1} << level_.number;
    const Index width = shape_.y_stride();
    const Index plane_sums = (wanted.rows.size() >> level_.number) * width;
    for_pieces(inside.rows, std::max<Index>(1, kCellsAtOnce / count), [&](Run rows) {
      const Index above = rows.first - wanted.rows.start;
      double* to = &sums_[(above >> level_.number) * width +
                          (inside.columns.start - wanted.columns.start) * in.x_stride()];
      Index first = in.flat({level_.wide.image_of(glimpse), rows.first, inside.columns.start});
      for (Index plane = 0; plane < planes_; ++plane, first += in.channel_stride(), to += plane_sums) {
        simd::RowSteps steps{rows.count, count, in.y_stride(), width};
        const Real* from = rows_from(first, steps);
        simd::add_rows(from, steps, weight_, to, {side, above & (side - 1)});
      }
    });
  }

  void add_with_noise(Index glimpse, Range band) {
    const Index side = Index{1} << level_.number;
    const Index width = shape_.y_stride();
    const Index fitting = std::max<Index>(1, kCellsAtOnce / (width * planes_));
    const Index together = std::min<Index>(side, std::bit_floor<std::uint64_t>(fitting));
    const Index rows = band.size() * together;
    for (Index y = band.start * side; y < band.stop * side; y += rows)
      simd::add_rows(cut(glimpse, {y, y + rows}), {planes_ * rows, width, width, width}, weight_,
                     sums_.data(), {together});
  }

  // These rows of the glimpse, as an image of their own.
  const Real* cut(Index glimpse, Range rows) {
    const ImageGeometry& in = level_.wide.in;
    const Window& window = level_.windows[glimpse];
    const Index top = window.rows.start + rows.start;
    const Window inside = Window{{top, top + rows.size()}, window.columns}.cut_to(in);
    const Index left = inside.columns.start - window.columns.start;
    const Index copied = inside.columns.size();
    const Index pixels = rows.size() * shape_.width;
    cells_.resize(pixels * shape_.channels);
    const bool fills_all = level_.wide.noise == Noise::zero || copied * shape_.channels < kShortestRunOfFill;
    Index filled_to = 0;
    for (Index y = inside.rows.start; !fills_all && y < inside.rows.stop; ++y) {
      fill(glimpse, rows, {filled_to, (y - top) * shape_.width + left});
      filled_to = (y - top) * shape_.width + left + copied;
    }
    if (inside.rows.size() * copied < pixels) fill(glimpse, rows, {filled_to, pixels});

    const Index count = copied * in.x_stride();
    for (Index plane = 0; count > 0 && inside.rows.size() > 0 && plane < planes_; ++plane) {
      const Index first =
          in.flat({level_.wide.image_of(glimpse), inside.rows.start, inside.columns.start, plane});
      Real* to = &cells_[plane * pixels + ((inside.rows.start - top) * shape_.width + left) * in.x_stride()];
      copy_rows(first, {inside.rows.size(), count, in.y_stride(), shape_.y_stride()}, to);
    }
    return cells_.data();
  }

  // Rows of the input as operands. If they had to be packed, it changes `steps.from`.
  const Real* rows_from(Index first, simd::RowSteps& steps) {
    if (input_.dtype() == dtype_of<Real>() || steps.from <= std::max<Index>(256, steps.width))
      return floats_of(input_, {first, (steps.rows - 1) * steps.from + steps.width}, spare_);
    spare_.resize(steps.rows * steps.width);
    for (Index row = 0; row < steps.rows; ++row)
      read_values(input_, {first + row * steps.from, steps.width}, &spare_[row * steps.width]);
    steps.from = steps.width;
    return spare_.data();
  }

  void copy_rows(Index first, simd::RowSteps steps, Real* to) {
    const Real* from = rows_from(first, steps);
    with_short_copy(steps.width * Index{sizeof(Real)}, [&](auto copy) {
      for (Index row = 0; row < steps.rows; ++row)
        copy(reinterpret_cast<std::byte*>(to + row * steps.to),
             reinterpret_cast<const std::byte*>(from + row * steps.from));
    });
  }

  // `pixels` count from the start of `rows`.
  void fill(Index glimpse, Range rows, Range pixels) {
    if (level_.wide.noise == Noise::zero)
      return void(std::memset(cells_.data(), 0, cells_.size() * sizeof(Real)));
    const Index channels = shape_.channels;
    spare_.resize(planes_ > 1 ? pixels.size() * channels : 0);
    Real* to = planes_ > 1 ? spare_.data() : cells_.data() + pixels.start * channels;
    for_pieces({0, pixels.size() * channels}, FillDrawer::kMostAtOnce, [&](Run run) {
      const Pixel first{glimpse, rows.start, pixels.start + run.first / channels, run.first % channels};
      if constexpr (std::is_same_v<Real, float>) {
        drawer_.draw_into(first, run.count, to + run.first);
      } else {
        std::copy_n(drawer_.draw(first, run.count), run.count, to + run.first);
      }
    });
    if (planes_ > 1)
      simd::transpose_matrix(to, channels, pixels.size(), channels, cells_.data() + pixels.start,
                             rows.size() * shape_.width);
  }

  const Tensor& input_;
  const RetinaLevel& level_;
  const ImageGeometry& shape_;
  Index planes_;
  double weight_ = block_weight(level_.number);
  TensorBuilder& out_;
  FillDrawer drawer_;
  Scratch<Real> cells_;
  Scratch<Real> spare_;
  Scratch<double> sums_;
  Scratch<double> halved_;
};

template <class Real>
void pool_levels(const Call& call, TensorBuilder& out, const Context& context) {
  const GlimpseGeometry geometry = glimpse_geometry(call);
  const ImageGeometry stacked = geometry.stacked();
  for_retina_levels(call, context, [&](const RetinaLevel& level) {
    const Index row_cells = (stacked.width * stacked.channels) << (2 * level.number);
    const Index height = std::clamp<Index>(kCellsAtOnce / row_cells, 1, stacked.height);
    const Index bands = ceil_div(stacked.height, height);
    context.for_chunks(geometry.glimpses.images * bands, items_per_chunk(height * row_cells + 64),
                       [&](Range chunk) {
                         LevelPooler<Real> pooler(call.inputs[kImages], level, out);
                         for (Index item = chunk.start; item < chunk.stop; ++item) {
                           const Index glimpse = item / bands;
                           const Index top = item % bands * height;
                           pooler.pool(glimpse, Range{top, top + height}.cut_to(stacked.height),
                                       stacked.flat({glimpse * geometry.scales + level.number, top}),
                                       stacked.channel_stride());
                         }
                       });
  });
}

}  // namespace

void retina_cpu(const Call& call, TensorBuilder& out, const Context& context) {
  (call.inputs[kImages].dtype() == DType::float64 ? pool_levels<double> : pool_levels<float>)(call, out,
                                                                                              context);
}

}  // namespace fovea
