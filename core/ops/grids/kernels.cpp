#include "core/ops/grids/kernels.h"

#include "core/ops/grids/grid_simd.h"
#include "core/sampling/band_sums.h"
#include "core/sampling/patch_sums.h"

namespace fovea {
namespace {

template <class Lane>
void sample_images(const Call& call, const GridPlan& plan, Range images, TensorBuilder& out,
                   const Context& context) {
  constexpr Index kPixels = PatchTaps<Lane>::kMostPixels;
  const Index each = plan.out.images / plan.in.images;
  ImageGeometry in = plan.in;
  in.images = images.size();
  // Pixels that are only copied gain nothing from another type or order.
  const bool are_copied =
      plan.method == SampleMethod::nearest && call.inputs[kGridImages].dtype() == out.dtype();
  const Index taps_in_all =
      are_copied ? 0 : in.images * each * plan.patch_pixels() * taps_of(plan.method) * taps_of(plan.method);
  const PatchSums<Lane> sums(
      call.inputs[kGridImages].view({in.images * in.image_size()}, images.start * in.image_size()), in,
      plan.out, static_cast<double>(taps_in_all), context);
  const Index pieces = ceil_div(plan.patch_pixels(), kPixels);
  const Index count = in.images * each * pieces;
  // Neighbouring rows of a patch read the same rows of the image, so one thread takes many.
  const Index work = std::min(kPixels, plan.patch_pixels()) * std::max<Index>(4, plan.in.channels / 4);
  const Index grain = std::clamp(count / 16, items_per_chunk(work), 16 * items_per_chunk(work));
  context.for_chunks(count, grain, [&](Range chunk) {
    typename PatchSums<Lane>::Writer writer(sums, out);
    for (Index piece = chunk.start; piece < chunk.stop; ++piece) {
      PatchTaps<Lane>& taps = writer.room();
      taps.patch = images.start * each + piece / pieces;
      taps.image = piece / pieces / each;
      taps.pixels =
          Range{piece % pieces * kPixels, (piece % pieces + 1) * kPixels}.cut_to(plan.patch_pixels());
      simd::find_grid_taps(plan, call.inputs[kGridPlaces], {sums.row_stride(), sums.column_stride()}, taps);
      writer.take();
    }
    writer.finish();
  });
}

auto operand_reader(const Tensor& tensor) {
  return [&tensor](Index flat) { return operand(tensor, flat); };
}

void spread_over_grids(const Call& call, TensorBuilder& out, const Context& context) {
  const GridPoints points(call);
  const GridPlan& plan = points.plan;
  const auto grad_at = operand_reader(call.inputs[kGridGrad]);
  // Each band looks at every point, so there are no more than the threads need.
  sum_in_bands(plan.in, kMaxIndex, out, context, [&](Index image, Range rows, double* sums) {
    points.for_each_tap(image, rows, context, [&](Pixel from, Pixel tap, double weight) {
      double* to = sums + ((tap.y - rows.start) * plan.in.width + tap.x) * plan.in.channels;
      const Run grad{plan.out.flat(from), plan.in.channels, plan.out.channel_stride()};
      for (Index c = 0; c < grad.count; ++c) to[c] += weight * grad_at(grad[c]);
    });
  });
}

// The gradient for each point of one row of a patch, as x and y by turns.
std::vector<double> row_gradient(const Call& call, const GridPoints& points, Index patch, Index y) {
  std::vector<double> row;
  for (Index x = 0; x < points.plan.out.width; ++x) {
    const GridPosition slope =
        point_gradient(points.plan, points.at(patch, y, x), points.plan.image_of(patch), {patch, y, x},
                       operand_reader(call.inputs[kGridImages]), operand_reader(call.inputs[kGridGrad]));
    row.insert(row.end(), {slope.x, slope.y});
  }
  return row;
}

Theta theta_row_gradient(const Call& call, const GridPoints& points, Index patch, Index y) {
  const std::vector<double> row = row_gradient(call, points, patch, y);
  Theta sums{};
  for (Index x = 0; x < points.plan.out.width; ++x) {
    for (int i = 0; i < 6; ++i) sums[i] += row[2 * x + i / 3] * points.plan.theta_factor(i % 3, y, x);
  }
  return sums;
}

}  // namespace

Theta sum_of_thetas(std::span<const Theta> parts) {
  Theta sums{};
  for (const Theta& part : parts) std::ranges::transform(sums, part, sums.begin(), std::plus());
  return sums;
}

void sample_grids_reference(const Call& call, TensorBuilder& out, const Context& context) {
  const GridPoints points(call);
  const GridPlan& plan = points.plan;
  context.for_chunks(out.size(), kChunkElements / 8, [&](Range chunk) {
    for (Index flat = chunk.start; flat < chunk.stop; ++flat) {
      const Pixel cell = plan.out.pixel(flat);
      const GridPoint point = points.at(cell.image, cell.y, cell.x);
      write_value(out, flat,
                  grid_sum<double>(point, point.down.weights, point.across.weights, [&](Index y, Index x) {
                    return operand(call.inputs[kGridImages],
                                   plan.in.flat({plan.image_of(cell.image), y, x, cell.channel}));
                  }));
    }
  });
}

void sample_grids_cpu(const Call& call, TensorBuilder& out, const Context& context) {
  const GridPlan plan = grid_plan(call);
  if (!PatchSums<float>::can_read(plan.in)) return sample_grids_reference(call, out, context);
  // A few images at a time, so that a copy of them in another order is still in the cache when it is read.
  context.for_chunks(plan.in.images,
                     items_per_chunk(std::max(plan.in.image_size(), out.size() / plan.in.images) / 2),
                     [&](Range images) {
                       (out.dtype() == DType::float64
                            ? sample_images<double>
                            : sample_images<float>)(call, plan, images, out,
                                                    plan.in.images > 1 ? context.unreported() : context);
                     });
}

Theta theta_gradient(const Call& call, Index patch) {
  const GridPoints points(call);
  std::vector<Theta> rows(points.plan.out.height);
  for (Index y = 0; y < std::ssize(rows); ++y) rows[y] = theta_row_gradient(call, points, patch, y);
  return sum_of_thetas(rows);
}

void grid_gradient_reference(const Call& call, TensorBuilder& out, const Context& context) {
  if (!is_for_places(call)) return spread_over_grids(call, out, context);
  const GridPoints points(call);
  const ImageGeometry& patches = points.plan.out;
  std::vector<Theta> rows(points.plan.has_theta ? patches.images * patches.height : 0);
  context.for_chunks(
      patches.images * patches.height, items_per_chunk(4 * patches.width * patches.channels),
      [&](Range chunk) {
        for (Index row = chunk.start; row < chunk.stop; ++row) {
          if (points.plan.has_theta) {
            rows[row] = theta_row_gradient(call, points, row / patches.height, row % patches.height);
          } else {
            write_values(out, {2 * row * patches.width, 2 * patches.width},
                         row_gradient(call, points, row / patches.height, row % patches.height).data());
          }
        }
      });
  for (Index patch = 0; !rows.empty() && patch < patches.images; ++patch)
    write_values(out, {6 * patch, 6},
                 sum_of_thetas(std::span(rows).subspan(patch * patches.height, patches.height)).data());
}

}  // namespace fovea
