#include "core/ops/grids/grid_simd.h"

#include "core/tensor/values.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/grids/grid_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

// Plain loops over the shared math, which the compiler turns into each instruction set's vectors.
constexpr int kPoints = PatchTaps<float>::kMostPixels;

template <class Real>
struct Positions {
  alignas(64) std::array<Real, kPoints> x;
  alignas(64) std::array<Real, kPoints> y;

  // Whole vectors of them are weighed.
  void pad(Index count) {
    for (Index i = count; i % kLanes != 0; ++i) x[i] = y[i] = 0;
  }
};

template <class Share, class Real>
void find_grid_positions(const GridPlan& plan, const Tensor& grid, Run run, Positions<Real>& to) {
  alignas(64) std::array<Share, 2 * kPoints> converted;
  const Share* shares = grid.dtype() == dtype_of<Share>() ? grid.data<Share>() + run.first : converted.data();
  if (shares == converted.data()) read_values(grid, run, converted.data());
  const GridAxis down = plan.down;
  const GridAxis across = plan.across;
  for (Index i = 0; i < run.count / 2; ++i) {
    to.x[i] = across.position(shares[2 * i]);
    to.y[i] = down.position(shares[2 * i + 1]);
  }
  const Range ahead =
      Range{run[2 * run.count], run[3 * run.count]}.cut_to(shares == converted.data() ? 0 : grid.size());
  for (Index i = ahead.start; i < ahead.stop; i += 64 / sizeof(Share)) hwy::Prefetch(grid.data<Share>() + i);
}

void find_theta_positions(const GridPlan& plan, const Tensor& thetas, Index patch, Range pixels,
                          Positions<double>& to) {
  Theta theta;
  for (int i = 0; i < 6; ++i) theta[i] = operand(thetas, 6 * patch + i);
  const ThetaRows rows = plan.theta_rows(theta);
  // Short rows would leave most lanes idle, so each pixel works out its own row.
  if (plan.out.width < 24) {
    const auto width = static_cast<double>(plan.out.width);
    const auto start = static_cast<double>(pixels.start);
    const double share = 1 / width;
    for (int i = 0, count = static_cast<int>(pixels.size()); i < count; ++i) {
      const double y = std::floor((start + i + 0.5) * share);
      const GridPosition at = rows.row(y).at(start + i - y * width);
      to.x[i] = at.x;
      to.y[i] = at.y;
    }
    return;
  }
  for_row_parts(pixels, plan.out.width, [&](Index first, Index y, Index x, Index count) HWY_ATTR {
    const ThetaRow row = rows.row(static_cast<double>(y));
    double* HWY_RESTRICT xs = &to.x[first];
    double* HWY_RESTRICT ys = &to.y[first];
    for (int i = 0; i < static_cast<int>(count); ++i) {
      const GridPosition at = row.at(static_cast<double>(x) + i);
      xs[i] = at.x;
      ys[i] = at.y;
    }
  });
}

Run shares_of(const GridPlan& plan, Index patch, Range pixels) {
  return {2 * (patch * plan.patch_pixels() + pixels.start), 2 * pixels.size()};
}

void find_positions(const GridPlan& plan, const Tensor& places, Index patch, Range pixels,
                    Positions<double>& to) {
  if (plan.has_theta) return find_theta_positions(plan, places, patch, pixels, to);
  (plan.has_float64_grid
       ? find_grid_positions<double, double>
       : find_grid_positions<float, double>)(plan, places, shares_of(plan, patch, pixels), to);
}

// The commonest case by hand, which takes a third of the compiler's instructions. `To` is an axis of
// `PatchTaps`, or of `SlopedTaps`.
template <class Real, class To>
void weigh_linear_axis(GridAxis axis, const Real* positions, Index count, std::int32_t stride, To& to) {
  const hn::ScalableTag<Real> reals;
  const hn::Rebind<float, decltype(reals)> floats;
  const hn::Rebind<std::int32_t, decltype(reals)> ints;
  const bool has_zeros = axis.padding == SamplePadding::zeros;
  const Real slack = has_zeros ? 2 : 0;
  const auto last = static_cast<Real>(axis.extent - 1);
  const auto zero = hn::Zero(reals);
  const auto one = hn::Set(reals, 1);
  const auto as = [&](auto tag, auto values) HWY_ATTR {
    if constexpr (sizeof(hn::TFromD<decltype(tag)>) < sizeof(Real)) {
      return hn::DemoteTo(tag, values);
    } else {
      return values;
    }
  };
  const hn::Rebind<std::remove_reference_t<decltype(to.weights[0][0])>, decltype(reals)> lanes;
  for (Index i = 0; i < count; i += hn::MaxLanes(reals)) {
    const auto at =
        hn::Clamp(hn::Load(reals, positions + i), hn::Set(reals, -slack), hn::Set(reals, last + slack));
    // At an edge the pair stays inside, and the position lies beside it.
    const auto first = hn::Clamp(hn::Floor(at), zero, hn::Set(reals, last - 1));
    const auto t = at - first;
    // Below 2^23, adding that leaves a whole number in the low bits.
    const auto magic = hn::Set(floats, 0x1p23F);
    const auto source =
        (hn::BitCast(ints, as(floats, first) + magic) - hn::BitCast(ints, magic)) * hn::Set(ints, stride);
    hn::Store(source, ints, &to.sources[0][i]);
    hn::Store(source + hn::Set(ints, stride), ints, &to.sources[1][i]);
    hn::Store(as(lanes, hn::Max(one - hn::Abs(t), zero)), lanes, &to.weights[0][i]);
    hn::Store(as(lanes, hn::Max(hn::Min(t, one + one - t), zero)), lanes, &to.weights[1][i]);
    if constexpr (std::is_same_v<To, SlopedTaps::Axis>) {
      const auto rise =
          has_zeros ? one : hn::IfThenElseZero(hn::And(at > zero, at < hn::Set(reals, last)), one);
      const auto rise_from = [&](auto start)
                                 HWY_ATTR { return hn::IfThenElseZero(hn::Floor(t) == start, rise); };
      hn::Store(rise_from(zero - one) - rise_from(zero), reals, &to.slopes[0][i]);
      hn::Store(rise_from(zero) - rise_from(one), reals, &to.slopes[1][i]);
    } else {
      to.taps = 2;
      to.are_neighbours = true;
    }
  }
}

// And the next, for positions that are numbers.
void weigh_nearest_axis(GridAxis axis, const float* positions, Index count, std::int32_t stride,
                        PatchTaps<float>::Axis& to) {
  const bool has_zeros = axis.padding == SamplePadding::zeros;
  to.taps = 1;
  to.are_neighbours = false;
  for (Index i = 0; i < count; i += kLanes) {
    const Floats nearest = hn::Round(Whole::load(positions + i));
    const Floats inside = hn::Clamp(nearest, splat(0), splat(static_cast<float>(axis.extent - 1)));
    hn::Store(hn::ConvertTo(kInts, inside) * hn::Set(kInts, stride), kInts, &to.sources[0][i]);
    Whole::store(has_zeros ? hn::IfThenElseZero(inside == nearest, splat(1)) : splat(1), &to.weights[0][i]);
  }
}

// Its positions are numbers, and float32 can count its pixels.
bool has_usual_size(const GridPlan& plan) {
  return std::min(plan.in.height, plan.in.width) > 1 && std::max(plan.in.height, plan.in.width) < 1 << 23;
}

template <class Real, class Taps>
void weigh_linear(const GridPlan& plan, Positions<Real>& positions, Strides strides, Taps& taps) {
  positions.pad(taps.pixels.size());
  weigh_linear_axis(plan.down, positions.y.data(), taps.pixels.size(), strides[0], taps.down);
  weigh_linear_axis(plan.across, positions.x.data(), taps.pixels.size(), strides[1], taps.across);
}

template <SampleMethod Method, SamplePadding Padding, class Lane>
void weigh_axis(GridAxis axis, const double* HWY_RESTRICT positions, Index count, std::int32_t stride,
                typename PatchTaps<Lane>::Axis& to) {
  to.taps = taps_of(Method);
  to.are_neighbours = false;

  for (Index i = 0; i < count; ++i) {
    const GridTaps taps = axis.taps_at<Method, Padding>(positions[i]);
    for (int tap = 0; tap < taps_of(Method); ++tap) {
      to.sources[tap][i] = static_cast<std::int32_t>(taps.sources[tap]) * stride;
      to.weights[tap][i] = static_cast<Lane>(taps.weights[tap]);
    }
  }
}

template <SampleMethod Method, class Lane>
constexpr std::array kWeighers = {weigh_axis<Method, SamplePadding::zeros, Lane>,
                                  weigh_axis<Method, SamplePadding::border, Lane>,
                                  weigh_axis<Method, SamplePadding::reflection, Lane>};

template <class Lane>
void find_taps(const GridPlan& plan, const Tensor& places, Strides strides, PatchTaps<Lane>& taps) {
  taps.are_square = true;
  const bool reflects = plan.down.padding == SamplePadding::reflection;
  const bool is_usual = has_usual_size(plan);
  const bool is_common = is_usual && plan.method == SampleMethod::linear;
  if constexpr (sizeof(Lane) == 4) {
    if (is_usual && plan.method != SampleMethod::cubic && !reflects && !plan.has_theta &&
        !plan.has_float64_grid) {
      Positions<float> positions;
      find_grid_positions<float>(plan, places, shares_of(plan, taps.patch, taps.pixels), positions);
      if (is_common) return weigh_linear(plan, positions, strides, taps);
      positions.pad(taps.pixels.size());
      weigh_nearest_axis(plan.down, positions.y.data(), taps.pixels.size(), strides[0], taps.down);
      return weigh_nearest_axis(plan.across, positions.x.data(), taps.pixels.size(), strides[1], taps.across);
    }
  }
  Positions<double> positions;
  find_positions(plan, places, taps.patch, taps.pixels, positions);
  for (Index i = 0; is_common && reflects && i < taps.pixels.size(); ++i) {
    positions.x[i] = plan.across.reflected(GridAxis::bounded(positions.x[i]));
    positions.y[i] = plan.down.reflected(GridAxis::bounded(positions.y[i]));
  }
  if (is_common) return weigh_linear(plan, positions, strides, taps);
  constexpr std::array kByMethod = {kWeighers<SampleMethod::linear, Lane>,
                                    kWeighers<SampleMethod::nearest, Lane>,
                                    kWeighers<SampleMethod::cubic, Lane>};
  const auto weigh = kByMethod[static_cast<int>(plan.method)][static_cast<int>(plan.down.padding)];
  weigh(plan.down, positions.y.data(), taps.pixels.size(), strides[0], taps.down);
  weigh(plan.across, positions.x.data(), taps.pixels.size(), strides[1], taps.across);
}

template <SampleMethod Method, SamplePadding Padding>
void slope_axis(GridAxis axis, const double* HWY_RESTRICT positions, Index count, SlopedTaps::Axis& to) {
  for (Index i = 0; i < count; ++i) {
    const GridTaps taps = axis.taps_at<Method, Padding>(positions[i]);
    for (int tap = 0; tap < taps_of(Method); ++tap) {
      to.sources[tap][i] = static_cast<std::int32_t>(taps.sources[tap]);
      to.weights[tap][i] = taps.weights[tap];
      to.slopes[tap][i] = taps.slopes[tap];
    }
  }
}

template <SampleMethod Method>
constexpr std::array kSlopers = {slope_axis<Method, SamplePadding::zeros>,
                                 slope_axis<Method, SamplePadding::border>,
                                 slope_axis<Method, SamplePadding::reflection>};

void sloped_taps_kernel(const GridPlan& plan, const Tensor& places, SlopedTaps& taps) {
  Positions<double> positions;
  find_positions(plan, places, taps.patch, taps.pixels, positions);
  taps.are_two_by_two = plan.method == SampleMethod::linear && has_usual_size(plan) &&
                        plan.down.padding != SamplePadding::reflection;
  if (taps.are_two_by_two) return weigh_linear(plan, positions, {1, 1}, taps);
  constexpr std::array kByMethod = {kSlopers<SampleMethod::linear>, kSlopers<SampleMethod::nearest>,
                                    kSlopers<SampleMethod::cubic>};
  const auto slope = kByMethod[static_cast<int>(plan.method)][static_cast<int>(plan.down.padding)];
  slope(plan.down, positions.y.data(), taps.pixels.size(), taps.down);
  slope(plan.across, positions.x.data(), taps.pixels.size(), taps.across);
}

void find_float_taps(const GridPlan& plan, const Tensor& places, Strides strides, PatchTaps<float>& taps) {
  find_taps(plan, places, strides, taps);
}
void find_double_taps(const GridPlan& plan, const Tensor& places, Strides strides, PatchTaps<double>& taps) {
  find_taps(plan, places, strides, taps);
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(find_float_taps);
HWY_EXPORT(find_double_taps);
HWY_EXPORT(sloped_taps_kernel);

void find_sloped_taps(const GridPlan& plan, const Tensor& places, SlopedTaps& taps) {
  HWY_DYNAMIC_DISPATCH(sloped_taps_kernel)(plan, places, taps);
}

void find_grid_taps(const GridPlan& plan, const Tensor& places, Strides strides, PatchTaps<float>& taps) {
  HWY_DYNAMIC_DISPATCH(find_float_taps)(plan, places, strides, taps);
}
void find_grid_taps(const GridPlan& plan, const Tensor& places, Strides strides, PatchTaps<double>& taps) {
  HWY_DYNAMIC_DISPATCH(find_double_taps)(plan, places, strides, taps);
}

}  // namespace fovea::simd
#endif
