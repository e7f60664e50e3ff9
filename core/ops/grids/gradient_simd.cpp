#include "core/ops/grids/gradient_simd.h"

#include "core/base/scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/grids/gradient_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/sampling/gather-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

constexpr Index kLeastDeep = 8;

// What the points of one piece read.
template <class Real>
struct PointInputs {
  const GridPlan& plan;
  const SlopedTaps& taps;
  const Real* image;
  Index size;  ///< Of all that follows `image`.
  const Real* grad;
};

// A vector runs along the channels of one pixel.
template <class Real>
void sum_deep_points(const PointInputs<Real>& given, PointGradients& to) {
  const auto& [plan, taps, image, size, grad] = given;
  const Index channels = plan.in.channels;
  for (Index k = 0; k < taps.pixels.size(); ++k) {
    const Real* own = grad + k * channels;
    GridPosition slope;
    for (int i = 0; i < taps_of(plan.method); ++i) {
      for (int j = 0; j < taps_of(plan.method); ++j) {
        const Real* pixel = image + plan.in.flat({0, taps.down.sources[i][k], taps.across.sources[j][k]});
        auto sum = WideOf<Real>::zero();
        for_vectors<Real>(channels, [&](Index c, auto at) HWY_ATTR {
          sum.add_product(WideOf<Real>::of(at.load(own + c)), WideOf<Real>::of(at.load(pixel + c)));
        });
        const double dot = sum.total();
        slope.x += dot * (taps.down.weights[i][k] * taps.across.slopes[j][k]);
        slope.y += dot * (taps.down.slopes[i][k] * taps.across.weights[j][k]);
      }
    }
    to.x[k] = slope.x;
    to.y[k] = slope.y;
  }
}

template <Index Count, class Real>
HWY_INLINE std::array<Doubles, Count> gather_doubles(const Real* from, const std::int32_t* places,
                                                     Index size) {
  const auto runs = gather_runs<Count>(hn::Rebind<Real, decltype(kDoubles)>(), from, places, size);
  if constexpr (std::is_same_v<Real, double>) {
    return runs;
  } else {
    std::array<Doubles, Count> wide;
    for (Index j = 0; j < Count; ++j) wide[j] = hn::PromoteTo(kDoubles, runs[j]);
    return wide;
  }
}

// A vector runs along the points, and reads the taps of a row together, from `starts(row, point)` on. The
// factors are the slopes and the weights of those columns.
template <Index Taps, class Real, class Factors, class Starts>
HWY_INLINE void sum_planar_points(const PointInputs<Real>& given, const Factors& slopes,
                                  const Factors& weights, Starts starts, PointGradients& to) {
  const SlopedTaps::Axis& down = given.taps.down;
  const ImageGeometry in = given.plan.in;
  const Index patch_plane = given.plan.out.channel_stride();
  const Index count = given.taps.pixels.size();
  for (Index k = 0; k < count; k += kLanesOf<double>) {
    std::array sums = {hn::Zero(kDoubles), hn::Zero(kDoubles)};
    for (Index c = 0; c < in.channels; ++c) {
      const Index plane = c * in.height * in.width;
      const Real* own = given.grad + c * patch_plane + k;
      const Doubles grad = count - k < kLanesOf<double> ? Part{count - k}.widened(own) : Whole::widened(own);
#pragma GCC unroll 4
      for (Index i = 0; i < Taps; ++i) {
        const auto values = gather_doubles<Taps>(given.image + plane, starts(i, k), given.size - plane);
#pragma GCC unroll 2
        for (int axis = 0; axis < 2; ++axis) {
          const Factors& factors = axis == 0 ? slopes : weights;
          Doubles along = Whole::load(&factors[0][k]) * values[0];
          for (Index j = 1; j < Taps; ++j) along = hn::MulAdd(Whole::load(&factors[j][k]), values[j], along);
          sums[axis] = hn::MulAdd(grad * Whole::load(&(axis == 0 ? down.weights : down.slopes)[i][k]), along,
                                  sums[axis]);
        }
      }
    }
    Whole::store(sums[0], &to.x[k]);
    Whole::store(sums[1], &to.y[k]);
  }
}

template <Index Taps, class Real>
void sum_folded_points(const PointInputs<Real>& given, PointGradients& to) {
  const SlopedTaps& taps = given.taps;
  const TapRuns<Taps, double> runs(taps.down.sources, static_cast<std::int32_t>(given.plan.in.width),
                                   taps.across.sources, taps.pixels.size());
  alignas(64) typename TapRuns<Taps, double>::Factors slopes;
  alignas(64) typename TapRuns<Taps, double>::Factors weights;
  runs.fold(taps.across.slopes, slopes);
  runs.fold(taps.across.weights, weights);
  sum_planar_points<Taps>(
      given, slopes, weights, [&](Index row, Index k) { return runs.starts(row, k); }, to);
}

// Two by two neighbours are runs as they stand.
template <class Real>
void sum_square_points(const PointInputs<Real>& given, PointGradients& to) {
  const SlopedTaps& taps = given.taps;
  const auto width = static_cast<std::int32_t>(given.plan.in.width);
  std::array<Places, 2> rows;
  for (int i = 0; i < 2; ++i)
    rows[i].assign(taps.pixels.size(), [&](Index k) HWY_ATTR {
      return taps.down.sources[i][k] * width + taps.across.sources[0][k];
    });
  sum_planar_points<2>(
      given, taps.across.slopes, taps.across.weights, [&](Index row, Index k) { return &rows[row].at[k]; },
      to);
}

// A vector runs along the points, and reads `Depth` channels of a tap together, from `channel` on. It adds to
// the sums.
template <Index Depth, class Real>
void add_shallow_points(const PointInputs<Real>& given, Index channel, PointGradients& to) {
  const SlopedTaps::Axis& down = given.taps.down;
  const SlopedTaps::Axis& across = given.taps.across;
  const int taps = taps_of(given.plan.method);
  const Index channels = given.plan.in.channels;
  const Index count = given.taps.pixels.size();
  const auto row_stride = static_cast<std::int32_t>(given.plan.in.y_stride());
  const auto depth = static_cast<std::int32_t>(channels);
  Places own;
  own.assign(count, [&](Index k) HWY_ATTR { return static_cast<std::int32_t>(k) * depth; });
  std::array<Places, 16> places;
  for (int i = 0; i < taps; ++i) {
    for (int j = 0; j < taps; ++j)
      places[i * taps + j].assign(count, [&](Index k) HWY_ATTR {
        return down.sources[i][k] * row_stride + across.sources[j][k] * depth;
      });
  }
  const Real* image = given.image + channel;
  const Index size = given.size - channel;
  for (Index k = 0; k < count; k += kLanesOf<double>) {
    const auto grad = gather_doubles<Depth>(given.grad + channel, &own.at[k], count * channels - channel);
    std::array sums = {Whole::load(&to.x[k]), Whole::load(&to.y[k])};
    for (int i = 0; i < taps; ++i) {
      std::array along = {hn::Zero(kDoubles), hn::Zero(kDoubles)};
      for (int j = 0; j < taps; ++j) {
        const auto values = gather_doubles<Depth>(image, &places[i * taps + j].at[k], size);
        Doubles dot = grad[0] * values[0];
        for (Index c = 1; c < Depth; ++c) dot = hn::MulAdd(grad[c], values[c], dot);
        along = {hn::MulAdd(Whole::load(&across.slopes[j][k]), dot, along[0]),
                 hn::MulAdd(Whole::load(&across.weights[j][k]), dot, along[1])};
      }
      sums = {hn::MulAdd(Whole::load(&down.weights[i][k]), along[0], sums[0]),
              hn::MulAdd(Whole::load(&down.slopes[i][k]), along[1], sums[1])};
    }
    Whole::store(sums[0], &to.x[k]);
    Whole::store(sums[1], &to.y[k]);
  }
}

template <class Real>
bool point_gradients_kernel(const GridPlan& plan, const Real* images, const Real* grad,
                            const SlopedTaps& taps, PointGradients& to) {
  const Index count = taps.pixels.size();
  const Index image = plan.image_of(taps.patch);
  const PointInputs<Real> given{plan, taps, images + image * plan.in.image_size(),
                                (plan.in.images - image) * plan.in.image_size(),
                                grad + plan.out.flat({taps.patch, 0, taps.pixels.start})};
  const Index depth = plan.in.x_stride();
  if (depth >= kLeastDeep) {
    sum_deep_points(given, to);
  } else if (depth == 1 && taps.are_two_by_two) {
    sum_square_points(given, to);
  } else if (depth == 1) {
    (plan.method == SampleMethod::cubic ? sum_folded_points<4, Real> : sum_folded_points<2, Real>)(given, to);
  } else {
    constexpr std::array kByDepth = {add_shallow_points<1, Real>, add_shallow_points<2, Real>,
                                     add_shallow_points<3, Real>, add_shallow_points<4, Real>};
    to = {};
    for (Index c = 0; c < depth; c += 4) kByDepth[std::min<Index>(4, depth - c) - 1](given, c, to);
  }
  Doubles spoilt = hn::Zero(kDoubles);
  for_vectors<double>(count, [&](Index k, auto at) HWY_ATTR {
    const Doubles x = at.load(&to.x[k]) * splat<double>(plan.across.pixels_a_unit());
    const Doubles y = at.load(&to.y[k]) * splat<double>(plan.down.pixels_a_unit());
    Whole::store(x, &to.x[k]);
    Whole::store(y, &to.y[k]);
    spoilt += x + y;
  });
  return hn::AllTrue(kDoubles, hn::IsFinite(spoilt));
}
FOVEA_INSTANCES(point_gradients_kernel)

// `Channels` is 0 for any number. The sums are added in the reference's order, and equal its own.
template <int Taps, Index Channels, class Real>
void spread_taps(const GridPlan& plan, const Real* grad, const SlopedTaps& taps, Range rows,
                 double* HWY_RESTRICT sums) {
  const Index channels = Channels > 0 ? Channels : plan.in.channels;
  const Index width = plan.in.width;
  const Index step = plan.out.x_stride();
  const Index plane = plan.out.channel_stride();
  grad += plan.out.flat({taps.patch, 0, taps.pixels.start});
  std::array<double, std::max<Index>(1, Channels)> few;
  Scratch<double> many(Channels > 0 ? 0 : channels);
  double* HWY_RESTRICT own = Channels > 0 ? few.data() : many.data();
  for (Index k = 0, count = taps.pixels.size(); k < count; ++k) {
    for (Index c = 0; c < channels; ++c) own[c] = grad[k * step + c * plane];
    for (int i = 0; i < Taps; ++i) {
      const double down = taps.down.weights[i][k];
      if (down == 0 || !rows.contains(taps.down.sources[i][k])) continue;
      double* row = sums + (taps.down.sources[i][k] - rows.start) * width * channels;
      for (int j = 0; j < Taps; ++j) {
        if (taps.across.weights[j][k] == 0) continue;
        const double weight = down * taps.across.weights[j][k];
        double* to = row + taps.across.sources[j][k] * channels;
        for (Index c = 0; c < channels; ++c) to[c] += weight * own[c];
      }
    }
  }
}

template <Index Channels, class Real>
constexpr std::array kSpreaders = {spread_taps<2, Channels, Real>, spread_taps<1, Channels, Real>,
                                   spread_taps<4, Channels, Real>};

template <class Real>
void spread_points_kernel(const GridPlan& plan, const Real* grad, const SlopedTaps& taps, Range rows,
                          double* sums) {
  const auto& by_method = plan.in.channels == 1
                              ? kSpreaders<1, Real>
                              : (plan.in.channels == 3 ? kSpreaders<3, Real> : kSpreaders<0, Real>);
  by_method[static_cast<int>(plan.method)](plan, grad, taps, rows, sums);
}
FOVEA_INSTANCES(spread_points_kernel)

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

FOVEA_EXPORT_INSTANCES(point_gradients_kernel)
FOVEA_EXPORT_INSTANCES(spread_points_kernel)

template <class Real>
bool point_gradients(const GridPlan& plan, const Real* images, const Real* grad, const SlopedTaps& taps,
                     PointGradients& to) {
  return point_gradients_kernel<Real>()(plan, images, grad, taps, to);
}
template bool point_gradients(const GridPlan&, const float*, const float*, const SlopedTaps&,
                              PointGradients&);
template bool point_gradients(const GridPlan&, const double*, const double*, const SlopedTaps&,
                              PointGradients&);

template <class Real>
void spread_points(const GridPlan& plan, const Real* grad, const SlopedTaps& taps, Range rows, double* sums) {
  spread_points_kernel<Real>()(plan, grad, taps, rows, sums);
}
template void spread_points(const GridPlan&, const float*, const SlopedTaps&, Range, double*);
template void spread_points(const GridPlan&, const double*, const SlopedTaps&, Range, double*);

}  // namespace fovea::simd
#endif
