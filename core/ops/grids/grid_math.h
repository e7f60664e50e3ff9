#pragma once

#include <algorithm>
#include <cmath>

#include "core/ops/grids/grids.h"

// Where a grid samples and how it weighs the pixels there, for the host and the device. A pixel's centre is a
// whole number. The weights are worked out without branches, so that loops over them become vector code.
namespace fovea {

constexpr int taps_of(SampleMethod method) {
  return method == SampleMethod::cubic ? 4 : (method == SampleMethod::linear ? 2 : 1);
}

/// A tap that falls among the zeros has weight and slope 0.
template <class Number>
struct GridTapsIn {
  int count = 0;
  std::array<Number, 4> sources{};
  std::array<Number, 4> weights{};
  std::array<Number, 4> slopes{};  ///< Of the weights, as the position rises.

  FOVEA_HD Index source(int tap) const { return static_cast<Index>(sources[tap]); }
};

using GridTaps = GridTapsIn<double>;

/// One axis of the image.
template <class Number>
struct GridAxisIn {
  Number extent = 1;
  SamplePadding padding = SamplePadding::zeros;
  bool align_corners = false;

  /// For a GPU, where double is slow.
  GridAxisIn<float> in_floats() const { return {static_cast<float>(extent), padding, align_corners}; }
  /// Whether that finds the same taps for a position in float.
  bool suits_floats(SampleMethod method) const {
    return method != SampleMethod::cubic && padding != SamplePadding::reflection && extent <= 0x1p23;
  }

  FOVEA_HD Number pixels_a_unit() const { return (align_corners ? extent - 1 : extent) / 2; }
  FOVEA_HD Number origin() const { return align_corners ? 0 : -0.5F; }

  /// In the grid's own type, as PyTorch has it.
  template <class Real>
  FOVEA_HD Real position(Real share) const {
    return (share + 1) * static_cast<Real>(pixels_a_unit()) + static_cast<Real>(origin());
  }

  /// So far out, only whether it is outside still counts. This order takes infinity times 0 there too.
  static FOVEA_HD Number bounded(Number at) {
    return std::min<Number>(std::max<Number>(-0x1p50F, at), 0x1p50F);
  }

  /// How far `at` lies past the far edge, within one trip there and back.
  FOVEA_HD Number past_far_edge(Number at) const {
    const Number period = std::max<Number>(4 * pixels_a_unit(), 1);
    return at - origin() - std::floor((at - origin()) / period) * period - period / 2;
  }

  FOVEA_HD Number reflected(Number at) const {
    return origin() + 2 * pixels_a_unit() - std::abs(past_far_edge(at));
  }
  FOVEA_HD Number clamped(Number at) const { return std::min(std::max<Number>(at, 0), extent - 1); }

  template <SamplePadding Padding>
  FOVEA_HD Number padded(Number at) const {
    return Padding == SamplePadding::zeros
               ? at
               : clamped(Padding == SamplePadding::reflection ? reflected(at) : at);
  }

  template <SamplePadding Padding>
  FOVEA_HD Number padded_slope(Number at) const {
    if (Padding == SamplePadding::zeros) return 1;
    const Number kept = padded<Padding>(at);
    if (kept <= 0 || kept >= extent - 1) return 0;
    return Padding == SamplePadding::reflection && past_far_edge(at) > 0 ? -1 : 1;
  }

  template <SampleMethod Method, SamplePadding Padding>
  FOVEA_HD GridTapsIn<Number> taps_at(Number position) const {
    const Number at = bounded(position);
    GridTapsIn<Number> taps{taps_of(Method)};
    if constexpr (Method == SampleMethod::cubic) {
      // The one method that pads each tap, and not the position.
      const Number first = std::floor(at);
      const Number t = at - first;
      taps.weights = {far_cubic(t + 1), near_cubic(t), near_cubic(1 - t), far_cubic(2 - t)};
      taps.slopes = {far_slope(t + 1), near_slope(t), -near_slope(1 - t), -far_slope(2 - t)};
      for (int i = 0; i < 4; ++i) taps.sources[i] = padded<Padding>(first + (i - 1));
    } else if constexpr (Method == SampleMethod::linear) {
      const Number kept = padded<Padding>(at);
      const Number first = std::floor(kept);
      taps.sources = {first, first + 1};
      taps.weights = {1 - (kept - first), kept - first};
      taps.slopes = {-padded_slope<Padding>(at), padded_slope<Padding>(at)};
    } else {
      taps.sources[0] = std::nearbyint(padded<Padding>(at));
      taps.weights[0] = 1;
    }
    for (int i = 0; i < taps_of(Method); ++i) {
      const Number inside = clamped(taps.sources[i]);
      taps.weights[i] = inside == taps.sources[i] ? taps.weights[i] : 0;
      taps.slopes[i] = inside == taps.sources[i] ? taps.slopes[i] : 0;
      taps.sources[i] = inside;
    }
    return taps;
  }

  template <SampleMethod Method>
  FOVEA_HD GridTapsIn<Number> taps_at(Number position) const {
    if (padding == SamplePadding::zeros) return taps_at<Method, SamplePadding::zeros>(position);
    return padding == SamplePadding::border ? taps_at<Method, SamplePadding::border>(position)
                                            : taps_at<Method, SamplePadding::reflection>(position);
  }

  FOVEA_HD GridTapsIn<Number> taps_at(SampleMethod method, Number position) const {
    if (method == SampleMethod::linear) return taps_at<SampleMethod::linear>(position);
    return method == SampleMethod::cubic ? taps_at<SampleMethod::cubic>(position)
                                         : taps_at<SampleMethod::nearest>(position);
  }

  // Keys's cubic with a = -0.75, within a distance of 1 and from there to 2.
  static FOVEA_HD double near_cubic(double x) { return (1.25 * x - 2.25) * x * x + 1; }
  static FOVEA_HD double far_cubic(double x) { return ((3.75 - 0.75 * x) * x - 6) * x + 3; }
  static FOVEA_HD double near_slope(double x) { return (3.75 * x - 4.5) * x; }
  static FOVEA_HD double far_slope(double x) { return (7.5 - 2.25 * x) * x - 6; }
};

using GridAxis = GridAxisIn<double>;

struct GridPosition {
  double x = 0;
  double y = 0;
};

struct GridPoint {
  GridTaps down;
  GridTaps across;
};

using Theta = std::array<double, 6>;

/// Where one row of a patch lies under a theta. The one division comes last, so that a plain theta hits
/// pixels' centres exactly.
struct ThetaRow {
  GridPosition start;
  GridPosition step;
  double divisor = 1;

  FOVEA_HD GridPosition at(double x) const {
    return {(start.x + x * step.x) / divisor, (start.y + x * step.y) / divisor};
  }
};

/// What all rows of a patch share. A position is `(u + v·theta + shift)·scale + origin`, over the divisor.
struct ThetaRows {
  struct Axis {
    double u;
    double theta;
    double shift;
    double scale;
    double origin;

    FOVEA_HD double start(double v) const { return (u + theta * v + shift) * scale + origin; }
  };

  Axis across;
  Axis down;
  GridPosition step;
  double divisor;
  double height;
  double width_reach;

  FOVEA_HD ThetaRow row(double y) const {
    const double v = (2 * y + 1 - height) * width_reach;
    return {{across.start(v), down.start(v)}, step, divisor};
  }
};

struct GridPlan {
  ImageGeometry in;
  ImageGeometry out;  ///< One image a grid.
  GridAxis down;
  GridAxis across;
  SampleMethod method = SampleMethod::linear;
  bool has_theta = false;
  bool has_float64_grid = false;

  FOVEA_HD Index image_of(Index patch) const { return patch / (out.images / in.images); }
  FOVEA_HD Index patch_pixels() const { return out.height * out.width; }

  /// Pixel `i` of `count` lies at this many halves of a pixel from the patch's middle, out of `reach`.
  static FOVEA_HD double from_middle(double i, Index count) { return 2 * i + 1 - static_cast<double>(count); }
  FOVEA_HD double reach(Index count) const {
    return static_cast<double>(std::max<Index>(1, down.align_corners ? count - 1 : count));
  }

  FOVEA_HD ThetaRows theta_rows(const Theta& theta) const {
    const double u = from_middle(0, out.width) * reach(out.height);
    const double one = reach(out.height) * reach(out.width);
    const auto along = [&](const GridAxis& axis, int i) {
      return ThetaRows::Axis{theta[i] * u, theta[i + 1], (theta[i + 2] + 1) * one, axis.pixels_a_unit(),
                             axis.origin() * one};
    };
    const double stride = 2 * reach(out.height);
    return {along(across, 0),
            along(down, 3),
            {theta[0] * stride * across.pixels_a_unit(), theta[3] * stride * down.pixels_a_unit()},
            one,
            static_cast<double>(out.height),
            reach(out.width)};
  }

  /// `place_at(flat)` reads the grid or theta.
  template <class PlaceAt>
  FOVEA_HD GridPosition position(Index patch, Index y, Index x, PlaceAt place_at) const {
    if (has_theta) {
      Theta theta;
      for (int i = 0; i < 6; ++i) theta[i] = place_at(6 * patch + i);
      return theta_rows(theta).row(static_cast<double>(y)).at(static_cast<double>(x));
    }
    const Index first = 2 * (patch * patch_pixels() + y * out.width + x);
    if (has_float64_grid) return {across.position(place_at(first)), down.position(place_at(first + 1))};
    return {across.position(static_cast<float>(place_at(first))),
            down.position(static_cast<float>(place_at(first + 1)))};
  }

  FOVEA_HD GridPoint point_at(GridPosition at) const {
    return {down.taps_at(method, at.y), across.taps_at(method, at.x)};
  }

  /// What column `j` of theta multiplies at this pixel of the patch.
  FOVEA_HD double theta_factor(Index j, Index y, Index x) const {
    if (j == 2) return 1;
    return j == 0 ? from_middle(static_cast<double>(x), out.width) / reach(out.width)
                  : from_middle(static_cast<double>(y), out.height) / reach(out.height);
  }
};

/// Along each row and then down, reading no tap whose factor is 0.
template <class Real, class ValueAt>
Real grid_sum(const GridPoint& point, const std::array<double, 4>& down, const std::array<double, 4>& across,
              ValueAt value_at) {
  // A single tap is a copy, which keeps the sign of a zero.
  if (point.down.count == 1 && down[0] == 1 && across[0] == 1)
    return value_at(point.down.source(0), point.across.source(0));
  Real sum = 0;
  for (int i = 0; i < point.down.count; ++i) {
    if (down[i] == 0) continue;
    Real along = 0;
    for (int j = 0; j < point.across.count; ++j) {
      if (across[j] != 0)
        along += static_cast<Real>(across[j]) * value_at(point.down.source(i), point.across.source(j));
    }
    sum += static_cast<Real>(down[i]) * along;
  }
  return sum;
}

/// The gradient for one point of a grid, which samples `image`. `value_at` and `grad_at` take flat positions.
template <class ValueAt, class GradAt>
GridPosition point_gradient(const GridPlan& plan, const GridPoint& point, Index image, Pixel out,
                            ValueAt value_at, GradAt grad_at) {
  // As in PyTorch, even where `grad` is not finite.
  if (plan.method == SampleMethod::nearest) return {};
  GridPosition sum;
  for (; out.channel < plan.in.channels; ++out.channel) {
    const Index plane = plan.in.flat({image, 0, 0, out.channel});
    const auto pixel_at = [&](Index y, Index x) -> double {
      return value_at(plane + y * plan.in.y_stride() + x * plan.in.x_stride());
    };
    const double grad = grad_at(plan.out.flat(out));
    sum.x += grad * grid_sum<double>(point, point.down.weights, point.across.slopes, pixel_at);
    sum.y += grad * grid_sum<double>(point, point.down.slopes, point.across.weights, pixel_at);
  }
  return {sum.x * plan.across.pixels_a_unit(), sum.y * plan.down.pixels_a_unit()};
}

}  // namespace fovea
