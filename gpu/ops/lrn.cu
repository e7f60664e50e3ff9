#include "core/ops/lrn/kernels.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/divisor.h"
#include "gpu/kernels/launch.h"

// One thread an element. Adjacent threads read adjacent values in either layout, and their overlapping
// windows come from cache.
namespace fovea::gpu {
namespace {

// An element with its channel, from which the other channels of its pixel are found.
struct Site {
  Index flat;
  Index channel;
};

template <class Real>
struct Normaliser {
  Real base;
  Real scale;
};

struct LrnKernels {
  LrnRule rule;
  Divisor stride;
  Divisor channels;
  float float_limit;
  Floats x;
  Floats grad;
  Floats y;

  FOVEA_DEVICE Site site(Index flat) const {
    return {flat, channels.divide(stride.divide(flat).quotient).remainder};
  }
  FOVEA_DEVICE Site moved(Site from, Index channel) const {
    return {from.flat + (channel - from.channel) * stride.value(), channel};
  }

  // In float the scale is NaN wherever float would miss the tolerance.
  template <class Real>
  FOVEA_DEVICE Normaliser<Real> normaliser(Site at) const {
    const Range window = rule.window(at.channel);
    Real squares = 0;
    for (Index c = window.start; c < window.stop; ++c) {
      const Real value = x.at<Real>(moved(at, c).flat);
      squares = std::fma(value, value, squares);
    }
    const Real base = rule.base(squares);
    const bool trusted = sizeof(Real) == 8 || (base < float_limit && base * float_limit > 1);
    return {base, trusted ? rule.scale(base) : std::numeric_limits<Real>::quiet_NaN()};
  }

  template <class Real>
  FOVEA_DEVICE Real pull_term(Site at, Normaliser<Real> n) const {
    const Real output = y.exists() ? y.at<Real>(at.flat) : x.at<Real>(at.flat) * n.scale;
    return sizeof(Real) == 4 && std::isnan(n.scale) ? n.scale : grad.at<Real>(at.flat) * output / n.base;
  }

  FOVEA_RARE double in_float64(Site at) const {
    const double scale = normaliser<double>(at).scale;
    if (!grad.exists()) return x.at<double>(at.flat) * scale;
    const Range holders = rule.holders(at.channel);
    double pull = 0;
    for (Index c = holders.start; c < holders.stop; ++c)
      pull += pull_term(moved(at, c), normaliser<double>(moved(at, c)));
    return rule.gradient(grad.at<double>(at.flat), scale, x.at<double>(at.flat), pull);
  }

  template <class Real>
  FOVEA_DEVICE Real settled(Site at, Real result) const {
    return sizeof(Real) == 8 || std::isfinite(result) ? result : static_cast<Real>(in_float64(at));
  }
};

template <class Real>
void lrn_forward(const LrnKernels& k, Floats out, Index size) {
  launch_each(size, [=] FOVEA_LAMBDA(Index flat) {
    const Site at = k.site(flat);
    out.put(flat, k.settled(at, k.x.at<Real>(flat) * k.normaliser<Real>(at).scale));
  });
}

template <class Real>
void lrn_backward(const LrnKernels& k, Floats out, Index size) {
  const auto term_array = DeviceArray<Real>::of(size);
  Real* terms = term_array.data();
  launch_each(size, [=] FOVEA_LAMBDA(Index flat) {
    store(terms + flat, k.pull_term(k.site(flat), k.normaliser<Real>(k.site(flat))));
  });
  launch_each(size, [=] FOVEA_LAMBDA(Index flat) {
    const Site at = k.site(flat);
    const Range holders = k.rule.holders(at.channel);
    Real pull = 0;
    for (Index c = holders.start; c < holders.stop; ++c) pull += load(terms + k.moved(at, c).flat);
    out.put(flat, k.settled(at, k.rule.gradient(k.grad.at<Real>(flat), k.normaliser<Real>(at).scale,
                                                k.x.at<Real>(flat), pull)));
  });
}

}  // namespace

void launch_lrn(const Launch& call) {
  const bool gradient = !call.signature.op->forward.empty();
  const DeviceTensor x = as_floating(call.input(gradient ? "input_image" : "input"));
  const DeviceTensor grad = gradient ? as_floating(call.input("input_grads")) : DeviceTensor();
  const DeviceTensor y = gradient ? as_floating(call.input("output_image")) : DeviceTensor();
  const LrnRule rule = lrn_rule(call.signature);
  const LrnKernels kernels{rule,
                           Divisor(lrn_geometry(call.signature).channel_stride()),
                           Divisor(rule.channels),
                           rule.float_limit(),
                           Floats(x),
                           Floats(grad),
                           Floats(y)};
  const bool wide = call.out.dtype == DType::float64 || !rule.suits_floats();
  const auto run = gradient ? (wide ? lrn_backward<double> : lrn_backward<float>)
                            : (wide ? lrn_forward<double> : lrn_forward<float>);
  run(kernels, Floats(call.out), call.out.size);
}

Launchers lrn_launchers() { return {{"lrn", launch_lrn}, {"lrn_grad", launch_lrn}}; }

}  // namespace fovea::gpu
