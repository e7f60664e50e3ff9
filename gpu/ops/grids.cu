#include <cmath>
#include <type_traits>
#include "core/ops/grids/grid_plan.h"
#include "gpu/kernels/all_of.h"
#include "gpu/kernels/headroom.h"
#include "gpu/kernels/image_rows.h"
#include "gpu/kernels/launch.h"
#include "gpu/kernels/readers.h"
#include "gpu/kernels/scatter.h"

namespace fovea::gpu {

namespace {

constexpr Index kChannelsAThread = 8;

template <class Visit>
void visit_method(SampleMethod method, Visit visit) {
  using enum SampleMethod;
  if (method == linear) return visit(std::integral_constant<SampleMethod, linear>());
  method == cubic ? visit(std::integral_constant<SampleMethod, cubic>())
                  : visit(std::integral_constant<SampleMethod, nearest>());
}

// One axis of a point, in a kernel's own types.
template <SampleMethod Method, class Offset, class Real>
struct AxisWeights {
  static constexpr int kTaps = taps_of(Method);

  Pack<Offset, kTaps> offsets;
  Pack<Real, kTaps> weights;
  Pack<Real, kTaps> slopes;

  template <class Number>
  static FOVEA_DEVICE AxisWeights at(const GridAxisIn<Number>& axis, Number position, Offset stride) {
    const GridTapsIn<Number> taps = axis.template taps_at<Method>(position);
    AxisWeights own;
    FOVEA_UNROLL
    for (int i = 0; i < kTaps; ++i) {
      own.offsets[i] = static_cast<Offset>(taps.sources[i]) * stride;
      own.weights[i] = static_cast<Real>(taps.weights[i]);
      own.slopes[i] = static_cast<Real>(taps.slopes[i]);
    }
    return own;
  }
};

template <SampleMethod Method, class Offset, class Real>
struct DeviceGrid {
  using Axis = AxisWeights<Method, Offset, Real>;
  using Factors = Pack<Real, Axis::kTaps>;
  using Taps = std::array<Factors, Axis::kTaps>;

  struct Point {
    Axis down;
    Axis across;
  };

  GridPlan plan;
  Elements places;
  ImageRows<Offset> in{plan.in};
  ImageRows<Offset> out{plan.out};
  DivisorOf<Offset> patches_an_image{plan.out.images / plan.in.images};
  GridAxisIn<float> down = plan.down.in_floats();
  GridAxisIn<float> across = plan.across.in_floats();
  bool suits_floats = !plan.has_theta && !plan.has_float64_grid && plan.down.suits_floats(Method) &&
                      plan.across.suits_floats(Method);

  explicit DeviceGrid(const Launch& call)
      : plan(grid_plan(call.signature)), places(call.inputs[kGridPlaces]) {}

  FOVEA_DEVICE Point point_of(const PixelOf<Offset>& cell) const {
    if constexpr (sizeof(Real) == 4 && Method != SampleMethod::cubic) {
      if (suits_floats) {
        const Index first =
            2 * Index{(cell.image * out.height + cell.y) * static_cast<Offset>(plan.out.width) + cell.x};
        const auto x = places.at<float>(first);
        const auto y = places.at<float>(first + 1);
        return {Axis::at(down, down.position(y), in.y_stride),
                Axis::at(across, across.position(x), in.x_stride)};
      }
    }
    const GridPosition at =
        plan.position(cell.image, cell.y, cell.x, [this](Index flat) { return places.operand(flat); });
    return {Axis::at(plan.down, at.y, in.y_stride), Axis::at(plan.across, at.x, in.x_stride)};
  }

  FOVEA_DEVICE Offset source_plane(const PixelOf<Offset>& cell) const {
    return in.flat({patches_an_image.divide(cell.image).quotient, 0, 0, cell.channel});
  }

  // Even a tap that does not count has a source inside the image, so none needs a branch.
  template <class Reader>
  static FOVEA_DEVICE Taps taps_in(const Reader& read, Offset plane, const Point& point) {
    Taps taps;
    FOVEA_UNROLL
    for (int i = 0; i < Axis::kTaps; ++i) {
      FOVEA_UNROLL
      for (int j = 0; j < Axis::kTaps; ++j)
        taps[i][j] = read(plane + point.down.offsets[i] + point.across.offsets[j]);
    }
    return taps;
  }

  // As `grid_sum`.
  static FOVEA_DEVICE Real sum(const Taps& taps, const Factors& rows, const Factors& columns) {
    if (Method == SampleMethod::nearest) return rows[0] != 0 && columns[0] != 0 ? taps[0][0] : 0;
    Real total = 0;
    FOVEA_UNROLL
    for (int i = 0; i < Axis::kTaps; ++i) {
      Real along = 0;
      FOVEA_UNROLL
      for (int j = 0; j < Axis::kTaps; ++j)
        along = columns[j] != 0 ? std::fma(columns[j], taps[i][j], along) : along;
      total = rows[i] != 0 ? std::fma(rows[i], along, total) : total;
    }
    return total;
  }
};

// A thread places one point, and takes a few of its channels.
template <SampleMethod Method, class Reader>
void sample_grids(const Launch& call, Reader read) {
  using Offset = typename Reader::Offset;
  const DeviceGrid<Method, Offset, typename Reader::Real> grid(call);
  const ChannelShares<Offset> shares(grid.plan.out, kChannelsAThread);
  launch_each(shares.count, [grid, shares, read, out = Floats(call.out)] FOVEA_LAMBDA(Index thread) {
    PixelOf<Offset> cell = shares.first_of(thread);
    auto point = grid.point_of(cell);
    // A cubic's weights reach 1.9 in all.
    constexpr bool kHasRoom = Method != SampleMethod::nearest && sizeof(typename Reader::Real) == 4;
    constexpr Headroom kHeadroom(kHasRoom ? 2 : 1);
    FOVEA_UNROLL
    for (int i = 0; i < taps_of(Method); ++i)
      point.across.weights[i] = kHeadroom.shrunk(point.across.weights[i]);
    const auto taps_for = [&](Offset channel) {
      return grid.taps_in(read, grid.source_plane({cell.image, 0, 0, channel}), point);
    };
    // The next channel's taps are on their way while this one's are summed.
    auto taps = taps_for(cell.channel);
    FOVEA_ROLLED
    for (; cell.channel < grid.in.channels; cell.channel += shares.step) {
      const auto own = taps;
      if (cell.channel + shares.step < grid.in.channels) taps = taps_for(cell.channel + shares.step);
      out.put(grid.out.flat(cell),
              kHeadroom.restored(grid.sum(own, point.down.weights, point.across.weights)));
    }
  });
}

template <SampleMethod Method, class Offset>
void spread_over_grids(const Launch& call, const Scatter& scatter) {
  const DeviceGrid<Method, Offset, double> grid(call);
  const ChannelShares<Offset> shares(grid.plan.out, kChannelsAThread);
  launch_each(shares.count, [grid, shares, scatter,
                             grad = Elements(call.inputs[kGridGrad])] FOVEA_LAMBDA(Index thread) {
    PixelOf<Offset> cell = shares.first_of(thread);
    const auto [down, across] = grid.point_of(cell);
    FOVEA_ROLLED
    for (; cell.channel < grid.in.channels; cell.channel += shares.step) {
      const double value = grad.operand(grid.out.flat(cell));
      const Offset plane = grid.source_plane(cell);
      FOVEA_UNROLL
      for (int i = 0; i < taps_of(Method); ++i) {
        std::array<ScatteredTerm, taps_of(Method)> terms;
        FOVEA_UNROLL
        for (int j = 0; j < taps_of(Method); ++j) {
          const double weight = down.weights[i] * across.weights[j];
          terms[j] = {plane + down.offsets[i] + across.offsets[j], weight == 0 ? 0 : weight * value};
        }
        scatter.add(terms);
      }
    }
  });
}

// As `point_gradient`. Neighbouring pixels cancel in it, so it is in float64.
template <SampleMethod Method, class Reader>
void differentiate_points_with(const Launch& call, Reader read, const DeviceTensor& result) {
  using Offset = typename Reader::Offset;
  const DeviceGrid<Method, Offset, double> grid(call);
  const ChannelShares<Offset> points({grid.plan.out.images, grid.plan.out.height, grid.plan.out.width, 1}, 1);
  launch_each(points.count, [grid, points, read, grad = Elements(call.inputs[kGridGrad]),
                             out = Floats(result)] FOVEA_LAMBDA(Index thread) {
    PixelOf<Offset> cell = points.first_of(thread);
    const auto point = grid.point_of(cell);
    GridPosition slope;
    FOVEA_ROLLED
    for (; cell.channel < grid.in.channels; ++cell.channel) {
      const auto taps = grid.taps_in(read, grid.source_plane(cell), point);
      const double value = grad.operand(grid.out.flat(cell));
      slope.x += value * grid.sum(taps, point.down.weights, point.across.slopes);
      slope.y += value * grid.sum(taps, point.down.slopes, point.across.weights);
    }
    out.write<double, 2>(
        2 * thread, {{slope.x * grid.plan.across.pixels_a_unit(), slope.y * grid.plan.down.pixels_a_unit()}});
  });
}

Index reach_of_grids(const GridPlan& plan) {
  return std::max({reach_of(plan.in), reach_of(plan.out), plan.out.images * plan.patch_pixels()});
}

void differentiate_points(const Launch& call, const DeviceTensor& result) {
  const GridPlan plan = grid_plan(call.signature);
  DoubleReaders::visit(call.inputs[kGridImages], true, reach_of_grids(plan), [&](auto read) {
    plan.method == SampleMethod::linear ? differentiate_points_with<SampleMethod::linear>(call, read, result)
                                        : differentiate_points_with<SampleMethod::cubic>(call, read, result);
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
  const GridPlan plan = grid_plan(call.signature);
  UsualReaders::visit(
      call.inputs[kGridImages], call.out.dtype == DType::float64, reach_of_grids(plan), [&](auto read) {
        visit_method(plan.method, [&](auto method) { sample_grids<decltype(method)::value>(call, read); });
      });
}

void launch_grids_grad(const Launch& call) {
  const GridPlan plan = grid_plan(call.signature);
  if (is_for_places(call.signature)) {
    if (plan.method == SampleMethod::nearest)
      return clear_on_device(call.out.memory.get(), call.out.size * size_of(call.out.dtype));
    return plan.has_theta ? differentiate_thetas(call) : differentiate_points(call, call.out);
  }
  const Index points_an_image = plan.out.images / plan.in.images * plan.patch_pixels();
  sum_scattered(call.out, points_an_image * taps_of(plan.method) * taps_of(plan.method),
                [&](const Scatter& scatter) {
                  visit_offsets(reach_of_grids(plan), [&]<class Offset>(Offset) {
                    visit_method(plan.method, [&](auto method) {
                      spread_over_grids<decltype(method)::value, Offset>(call, scatter);
                    });
                  });
                });
}

Launchers grids_launchers() {
  const Screen screen{kGridPlaces, has_sound_places};
  return {{"grid_sample", {launch_grids, screen}},
          {"spatial_transformer", {launch_grids, screen}},
          {"grid_sample_grad", {launch_grids_grad, screen}},
          {"spatial_transformer_grad", {launch_grids_grad, screen}}};
}

}  // namespace fovea::gpu
