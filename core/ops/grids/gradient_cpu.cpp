#include <cmath>
#include <cstring>
#include "core/ops/grids/gradient_simd.h"
#include "core/ops/grids/kernels.h"
#include "core/sampling/band_sums.h"
#include "core/sampling/patch_sums.h"
#include "core/tensor/operands.h"

namespace fovea {

namespace {

constexpr Index kPointsAtOnce = simd::SlopedTaps::kMostPixels;

template <class Real>
void gradient_for_images(const Call& call, TensorBuilder& out, const Context& context) {
  const GridPoints points(call);
  const GridPlan& plan = points.plan;
  const Tensor grad = operands_as(dtype_of<Real>(), call.inputs[kGridGrad], context);
  sum_in_bands(plan.in, kMaxIndex, out, context, [&](Index image, Range rows, double* sums) {
    simd::SlopedTaps taps;
    for (taps.patch = points.patches_of(image).start; taps.patch < points.patches_of(image).stop;
         ++taps.patch) {
      for_pieces({0, plan.patch_pixels()}, kPointsAtOnce, [&](Run run) {
        context.check();
        taps.pixels = {run.first, run.first + run.count};
        simd::find_sloped_taps(plan, points.places, taps);
        simd::spread_points(plan, grad.data<Real>(), taps, rows, sums);
      });
    }
  });
}

Theta theta_share(const GridPlan& plan, Range pixels, const simd::PointGradients& slopes) {
  Theta sums{};
  for_row_parts(pixels, plan.out.width, [&](Index first, Index y, Index x, Index count) {
    GridPosition plain;
    GridPosition by_column;
    for (Index i = 0; i < count; ++i) {
      const double column = GridPlan::from_middle(static_cast<double>(x + i), plan.out.width);
      plain = {plain.x + slopes.x[first + i], plain.y + slopes.y[first + i]};
      by_column = {by_column.x + slopes.x[first + i] * column, by_column.y + slopes.y[first + i] * column};
    }
    const double reach = plan.reach(plan.out.width);
    const double row = plan.theta_factor(1, y, 0);
    const Theta part = {by_column.x / reach, plain.x * row, plain.x,
                        by_column.y / reach, plain.y * row, plain.y};
    std::ranges::transform(sums, part, sums.begin(), std::plus());
  });
  return sums;
}

template <class Real>
void gradient_for_places(const Call& call, TensorBuilder& out, const Context& context) {
  const GridPoints points(call);
  const GridPlan& plan = points.plan;
  if (plan.method == SampleMethod::nearest) {
    return context.for_chunks(out.size(), 4 * kChunkElements, [&](Range chunk) {
      std::memset(out.bytes(chunk.start), 0, chunk.size() * size_of(out.dtype()));
    });
  }
  const Tensor grad = operands_as(dtype_of<Real>(), call.inputs[kGridGrad], context);
  const Tensor images = operands_as(dtype_of<Real>(), call.inputs[kGridImages], context);
  const auto reader = [](const Tensor& tensor) {
    return [&tensor](Index flat) { return tensor.data<Real>()[flat]; };
  };
  const Index pieces = ceil_div(plan.patch_pixels(), kPointsAtOnce);
  std::vector<Theta> shares(plan.has_theta ? plan.out.images * pieces : 0);
  const Index work = std::min(kPointsAtOnce, plan.patch_pixels()) * std::max<Index>(4, plan.in.channels);
  context.for_chunks(plan.out.images * pieces, items_per_chunk(work), [&](Range chunk) {
    simd::SlopedTaps taps;
    simd::PointGradients slopes;
    std::array<double, 2 * kPointsAtOnce> pairs;
    for (Index piece = chunk.start; piece < chunk.stop; ++piece) {
      taps.patch = piece / pieces;
      taps.pixels = Range{piece % pieces * kPointsAtOnce, (piece % pieces + 1) * kPointsAtOnce}.cut_to(
          plan.patch_pixels());
      simd::find_sloped_taps(plan, points.places, taps);
      const bool is_sound = simd::point_gradients(plan, images.data<Real>(), grad.data<Real>(), taps, slopes);
      for (Index i = 0; !is_sound && i < taps.pixels.size(); ++i) {
        if (!std::isfinite(slopes.x[i] + slopes.y[i])) {
          const Pixel at{taps.patch, (taps.pixels.start + i) / plan.out.width,
                         (taps.pixels.start + i) % plan.out.width};
          const GridPosition exact =
              point_gradient(plan, points.at(at.image, at.y, at.x), plan.image_of(at.image), at,
                             reader(images), reader(grad));
          std::tie(slopes.x[i], slopes.y[i]) = std::pair(exact.x, exact.y);
        }
      }
      if (plan.has_theta) {
        shares[piece] = theta_share(plan, taps.pixels, slopes);
      } else {
        for (Index i = 0; i < taps.pixels.size(); ++i) {
          pairs[2 * i] = slopes.x[i];
          pairs[2 * i + 1] = slopes.y[i];
        }
        write_values(out,
                     {2 * (taps.patch * plan.patch_pixels() + taps.pixels.start), 2 * taps.pixels.size()},
                     pairs.data());
      }
    }
  });
  for (Index patch = 0; plan.has_theta && patch < plan.out.images; ++patch)
    write_values(out, {6 * patch, 6},
                 sum_of_thetas(std::span(shares).subspan(patch * pieces, pieces)).data());
}

}  // namespace

void grid_gradient_cpu(const Call& call, TensorBuilder& out, const Context& context) {
  const GridPlan plan = grid_plan(call);
  if (!PatchSums<float>::can_read(plan.in) || plan.patch_pixels() * plan.in.image_size() == 0)
    return grid_gradient_reference(call, out, context);
  const bool is_wide =
      call.inputs[kGridImages].dtype() == DType::float64 || call.inputs[kGridGrad].dtype() == DType::float64;
  if (is_for_places(call))
    return (is_wide ? gradient_for_places<double> : gradient_for_places<float>)(call, out, context);
  (is_wide ? gradient_for_images<double> : gradient_for_images<float>)(call, out, context);
}

}  // namespace fovea
