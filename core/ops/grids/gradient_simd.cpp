#include "core/ops/grids/gradient_simd.h"

#include "core/base/scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/grids/gradient_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

constexpr Index kLeastDeep = 8;

// For each point, the dot product of its gradient and the pixel at `sources`.
template <class Real>
void dot_pixels(const GridPlan& plan, const Real* image, const Real* grad,
                const std::int32_t* HWY_RESTRICT sources, Index count, double* HWY_RESTRICT dots) {
  const Index channels = plan.in.channels;
  const Index step = plan.out.x_stride();
  if (step >= kLeastDeep) {
    for (Index i = 0; i < count; ++i) {
      auto sum = WideOf<Real>::zero();
      for_vectors<Real>(channels, [&](Index c, auto at) HWY_ATTR {
        sum.add_product(WideOf<Real>::of(at.load(grad + i * step + c)),
                        WideOf<Real>::of(at.load(image + sources[i] + c)));
      });
      dots[i] = sum.total();
    }
    return;
  }
  std::fill_n(dots, count, 0);
  for (Index c = 0; c < channels; ++c) {
    const Real* HWY_RESTRICT plane = image + c * plan.in.channel_stride();
    const Real* HWY_RESTRICT own = grad + c * plan.out.channel_stride();
    for (Index i = 0; i < count; ++i) dots[i] += double{own[i * step]} * plane[sources[i]];
  }
}

template <class Real>
void point_gradients_kernel(const GridPlan& plan, const Real* images, const Real* grad,
                            const SlopedTaps& taps, PointGradients& to) {
  const Index count = taps.pixels.size();
  const auto row_stride = static_cast<std::int32_t>(plan.in.y_stride());
  const auto column_stride = static_cast<std::int32_t>(plan.in.x_stride());
  const Real* image = images + plan.image_of(taps.patch) * plan.in.image_size();
  grad += plan.out.flat({taps.patch, 0, taps.pixels.start});
  const double x_scale = plan.across.pixels_a_unit();
  const double y_scale = plan.down.pixels_a_unit();
  alignas(64) std::array<std::int32_t, SlopedTaps::kMostPixels> sources;
  alignas(64) std::array<double, SlopedTaps::kMostPixels> dots;
  PointGradients sums{};
  for (int i = 0; i < taps_of(plan.method); ++i) {
    for (int j = 0; j < taps_of(plan.method); ++j) {
      for (Index k = 0; k < count; ++k)
        sources[k] = taps.down.sources[i][k] * row_stride + taps.across.sources[j][k] * column_stride;
      dot_pixels(plan, image, grad, sources.data(), count, dots.data());
      for (Index k = 0; k < count; ++k) {
        sums.x[k] += dots[k] * (taps.down.weights[i][k] * taps.across.slopes[j][k]);
        sums.y[k] += dots[k] * (taps.down.slopes[i][k] * taps.across.weights[j][k]);
      }
    }
  }
  for (Index k = 0; k < count; ++k) {
    to.x[k] = sums.x[k] * x_scale;
    to.y[k] = sums.y[k] * y_scale;
  }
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
void point_gradients(const GridPlan& plan, const Real* images, const Real* grad, const SlopedTaps& taps,
                     PointGradients& to) {
  point_gradients_kernel<Real>()(plan, images, grad, taps, to);
}
template void point_gradients(const GridPlan&, const float*, const float*, const SlopedTaps&,
                              PointGradients&);
template void point_gradients(const GridPlan&, const double*, const double*, const SlopedTaps&,
                              PointGradients&);

template <class Real>
void spread_points(const GridPlan& plan, const Real* grad, const SlopedTaps& taps, Range rows, double* sums) {
  spread_points_kernel<Real>()(plan, grad, taps, rows, sums);
}
template void spread_points(const GridPlan&, const float*, const SlopedTaps&, Range, double*);
template void spread_points(const GridPlan&, const double*, const SlopedTaps&, Range, double*);

}  // namespace fovea::simd
#endif
