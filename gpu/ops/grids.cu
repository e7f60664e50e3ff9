#include "core/ops/grids/grid_plan.h"
#include "core/sampling/tap_sums.h"
#include "gpu/kernels/all_of.h"
#include "gpu/kernels/device_taps.h"
#include "gpu/kernels/launch.h"

namespace fovea::gpu {
namespace {

struct DeviceGrid {
  GridPlan plan;
  Elements images;
  Elements places;
  Divisor patches_an_image{plan.out.images / plan.in.images};

  explicit DeviceGrid(const Launch& call)
      : plan(grid_plan(call.signature)), images(call.inputs[kGridImages]), places(call.inputs[kGridPlaces]) {}

  FOVEA_DEVICE GridPoint at(Pixel cell) const {
    return plan.point_at(
        plan.position(cell.image, cell.y, cell.x, [this](Index flat) { return places.operand(flat); }));
  }
};

ImageGeometry points_of(const GridPlan& plan) {
  return {plan.out.images, plan.out.height, plan.out.width, 1};
}

// A thread weighs one point, and takes a few of its channels.
template <class Real>
void sample_grids(const Launch& call) {
  constexpr Index kChannelsAThread = 4;
  const DeviceGrid grid(call);
  ImageGeometry threads = grid.plan.out;
  threads.channels = ceil_div(threads.channels, kChannelsAThread);
  launch_each(threads.images * threads.image_size(),
              [grid, out = Floats(call.out), pixel_of = PixelFinder(threads)] FOVEA_LAMBDA(Index flat) {
                Pixel cell = pixel_of(flat);
                const GridPoint point = grid.at(cell);
                const ImageGeometry& in = grid.plan.in;
                const Index image = grid.patches_an_image.divide(cell.image).quotient;
                const Index stop = (cell.channel + 1) * kChannelsAThread;
                for (cell.channel *= kChannelsAThread; cell.channel < stop && cell.channel < in.channels;
                     ++cell.channel) {
                  out.put(
                      grid.plan.out.flat(cell),
                      grid_sum<Real>(point, point.down.weights, point.across.weights, [&](Index y, Index x) {
                        return static_cast<Real>(grid.images.operand(in.flat({image, y, x, cell.channel})));
                      }));
                }
              });
}

// Atomic additions would come in another order each time. So the host sorts the taps by the pixel that they
// read, and a thread gathers those of one element.
void spread_over_grids(const Launch& call) {
  const GridPoints points(call.signature);
  const ImageGeometry in = points.plan.in;
  for (Index image = 0; image < in.images; ++image) {
    AxisTaps readers{.starts = Dims(in.height * in.width + 1)};
    points.for_each_tap(image, {0, in.height}, call.context,
                        [&](Pixel, Pixel tap, double) { ++readers.starts[tap.y * in.width + tap.x + 1]; });
    std::partial_sum(readers.starts.begin(), readers.starts.end(), readers.starts.begin());
    readers.taps.resize(readers.starts.back());
    Dims next = readers.starts;
    points.for_each_tap(image, {0, in.height}, call.context, [&](Pixel from, Pixel tap, double weight) {
      readers.taps[next[tap.y * in.width + tap.x]++] = {points.plan.out.flat(from), weight};
    });
    const UploadedTaps held(readers);
    launch_each(in.image_size(), [grad = Elements(call.inputs[kGridGrad]), out = Floats(call.out),
                                  taps = held.view(), pixel_of = PixelFinder(in), in, image,
                                  stride = points.plan.out.channel_stride()] FOVEA_LAMBDA(Index flat) {
      const Pixel at = pixel_of(flat);
      out.put(image * in.image_size() + flat,
              weighted_sum<double>(taps.of(at.y * in.width + at.x), taps,
                                   [&](Index first) { return grad.operand(first + at.channel * stride); }));
    });
  }
}

void differentiate_points(const Launch& call, const DeviceTensor& result) {
  const DeviceGrid grid(call);
  launch_each(result.size / 2, [grid, grad = Elements(call.inputs[kGridGrad]), out = Floats(result),
                                pixel_of = PixelFinder(points_of(grid.plan))] FOVEA_LAMBDA(Index point) {
    const Pixel cell = pixel_of(point);
    const GridPosition slope = point_gradient(
        grid.plan, grid.at(cell), grid.patches_an_image.divide(cell.image).quotient, cell,
        [&](Index flat) { return grid.images.operand(flat); },
        [&](Index flat) { return grad.operand(flat); });
    out.put(2 * point, slope.x);
    out.put(2 * point + 1, slope.y);
  });
}

// Along each row of a patch, and then down.
void differentiate_thetas(const Launch& call) {
  const GridPlan plan = grid_plan(call.signature);
  const DeviceTensor slopes = DeviceTensor::of(DType::float64, 2 * plan.out.images * plan.patch_pixels());
  differentiate_points(call, slopes);
  const auto held = DeviceArray<double>::of(call.out.size * plan.out.height);
  launch_each(call.out.size * plan.out.height, [plan, heights = Divisor(plan.out.height),
                                                points = slopes.data<double>(),
                                                rows = held.data()] FOVEA_LAMBDA(Index i) {
    const Index row = i / 6;
    const Index column = i % 3;
    const double* own = points + 2 * row * plan.out.width + i % 6 / 3;
    double sum = 0;
    for (Index x = 0; x < plan.out.width; ++x)
      sum += load(own + 2 * x) *
             (column == 0 ? GridPlan::from_middle(static_cast<double>(x), plan.out.width) : 1);
    store(rows + i, column == 0 ? sum / plan.reach(plan.out.width)
                                : sum * plan.theta_factor(column, heights.divide(row).remainder, 0));
  });
  launch_each(call.out.size,
              [height = plan.out.height, rows = held.data(), out = Floats(call.out)] FOVEA_LAMBDA(Index i) {
                double sum = 0;
                for (Index y = 0; y < height; ++y) sum += load(rows + (i / 6 * height + y) * 6 + i % 6);
                out.put(i, sum);
              });
}

bool has_sound_places(const Signature& signature, const DeviceTensor& places) {
  return all_on_device(places.size, [values = Elements(places),
                                     has_theta = grid_plan(signature).has_theta] FOVEA_LAMBDA(Index i) {
    const auto value = static_cast<float>(values.operand(i));
    return has_theta ? std::isfinite(value) : !std::isnan(value);
  });
}

}  // namespace

void launch_grids(const Launch& call) {
  (call.out.dtype == DType::float64 ? sample_grids<double> : sample_grids<float>)(call);
}

void launch_grids_grad(const Launch& call) {
  if (!is_for_places(call.signature)) return spread_over_grids(call);
  grid_plan(call.signature).has_theta ? differentiate_thetas(call) : differentiate_points(call, call.out);
}

Launchers grids_launchers() {
  const Screen screen{kGridPlaces, has_sound_places};
  return {{"grid_sample", {launch_grids, screen}},
          {"spatial_transformer", {launch_grids, screen}},
          {"grid_sample_grad", {launch_grids_grad, screen}},
          {"spatial_transformer_grad", {launch_grids_grad, screen}}};
}

}  // namespace fovea::gpu
