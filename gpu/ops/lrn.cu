#include "core/ops/lrn/kernels.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/convert.h"
#include "gpu/kernels/divisor.h"
#include "gpu/kernels/launch.h"

// One thread takes four channels of a pixel, and loads once what their windows share. Adjacent threads read
// adjacent values in either layout.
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
  LrnRuleIn<float> float_rule;
  Divisor stride;
  Divisor quads;  ///< Of a pixel's channels.
  float float_limit;
  Floats x;
  Floats grad;
  Floats y;

  template <class Real>
  FOVEA_DEVICE const LrnRuleIn<Real>& rule_in() const {
    if constexpr (sizeof(Real) == 4) {
      return float_rule;
    } else {
      return rule;
    }
  }

  FOVEA_DEVICE Site first_site(Index thread) const {
    const Division pixel = stride.divide(thread);
    const Division quad = quads.divide(pixel.quotient);
    return {(quad.quotient * rule.channels + 4 * quad.remainder) * stride.value() + pixel.remainder,
            4 * quad.remainder};
  }

  // Calls `step(site, sum)` for each of the four, with the sum of `term(flat)` over its window.
  template <class Real, class Term, class Step>
  FOVEA_DEVICE void for_windows(Index thread, Index before, Index after, Term term, Step step) const {
    const Site first = first_site(thread);
    const Range reach = Range{first.channel - before, first.channel + after + 4}.cut_to(rule.channels);
    Quad<Real> sums{};
    for (Index c = reach.start; c < reach.stop; ++c) {
      const Real value = term(moved(first, c).flat);
      FOVEA_UNROLL
      for (int i = 0; i < 4; ++i)
        sums[i] += static_cast<std::uint64_t>(c - first.channel + before - i) <=
                           static_cast<std::uint64_t>(before + after)
                       ? value
                       : 0;
    }
    FOVEA_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (first.channel + i < rule.channels) step(moved(first, first.channel + i), sums[i]);
    }
  }

  template <class Real, class Step>
  FOVEA_DEVICE void for_normalisers(Index thread, Step step) const {
    for_windows<Real>(
        thread, rule.before, rule.after, [&](Index flat) { return square_at<Real>(flat); },
        [&](Site at, Real squares) { step(at, normaliser_of(squares)); });
  }

  FOVEA_DEVICE Site moved(Site from, Index channel) const {
    return {from.flat + (channel - from.channel) * stride.value(), channel};
  }

  template <class Real>
  FOVEA_DEVICE Real square_at(Index flat) const {
    const Real value = x.at<Real>(flat);
    return value * value;
  }

  // In float the scale is NaN wherever float would miss the tolerance.
  template <class Real>
  FOVEA_DEVICE Normaliser<Real> normaliser_of(Real squares) const {
    const Real base = rule_in<Real>().base(squares);
    const bool trusted = sizeof(Real) == 8 || (base < float_limit && base * float_limit > 1);
    return {base, trusted ? rule_in<Real>().scale(base) : std::numeric_limits<Real>::quiet_NaN()};
  }

  FOVEA_DEVICE Normaliser<double> normaliser_at(Site at) const {
    const Range window = rule.window(at.channel);
    double squares = 0;
    for (Index c = window.start; c < window.stop; ++c) squares += square_at<double>(moved(at, c).flat);
    return normaliser_of(squares);
  }

  template <class Real>
  FOVEA_DEVICE Real pull_term(Site at, Normaliser<Real> n) const {
    const Real output = y.exists() ? y.at<Real>(at.flat) : x.at<Real>(at.flat) * n.scale;
    return sizeof(Real) == 4 && std::isnan(n.scale) ? n.scale : grad.at<Real>(at.flat) * output / n.base;
  }

  FOVEA_RARE double in_float64(Site at) const {
    const double scale = normaliser_at(at).scale;
    if (!grad.exists()) return x.at<double>(at.flat) * scale;
    const Range holders = rule.holders(at.channel);
    double pull = 0;
    for (Index c = holders.start; c < holders.stop; ++c)
      pull += pull_term(moved(at, c), normaliser_at(moved(at, c)));
    return rule.gradient(grad.at<double>(at.flat), scale, x.at<double>(at.flat), pull);
  }

  template <class Real>
  FOVEA_DEVICE Real settled(Site at, Real result) const {
    return sizeof(Real) == 8 || std::isfinite(result) ? result : static_cast<Real>(in_float64(at));
  }
};

template <class Real>
void lrn_forward(const LrnKernels& k, Floats out, Index size) {
  launch_each(size / k.rule.channels * k.quads.value(), [=] FOVEA_LAMBDA(Index thread) {
    k.for_normalisers<Real>(thread, [&](Site at, Normaliser<Real> n) {
      out.put(at.flat, k.settled(at, k.x.at<Real>(at.flat) * n.scale));
    });
  });
}

template <class Real>
void lrn_backward(const LrnKernels& k, Floats out, Index size) {
  const Index threads = size / k.rule.channels * k.quads.value();
  const auto kept = DeviceArray<Real>::of(2 * size);
  Real* terms = kept.data();
  Real* scales = terms + size;
  launch_each(threads, [=] FOVEA_LAMBDA(Index thread) {
    k.for_normalisers<Real>(thread, [&](Site at, Normaliser<Real> n) {
      store(terms + at.flat, k.pull_term(at, n));
      store(scales + at.flat, n.scale);
    });
  });
  launch_each(threads, [=] FOVEA_LAMBDA(Index thread) {
    k.for_windows<Real>(
        thread, k.rule.after, k.rule.before, [&](Index flat) { return load(terms + flat); },
        [&](Site at, Real pull) {
          out.put(at.flat,
                  k.settled(at, k.rule_in<Real>().gradient(k.grad.at<Real>(at.flat), load(scales + at.flat),
                                                           k.x.at<Real>(at.flat), pull)));
        });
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
                           rule.in_floats(),
                           Divisor(lrn_geometry(call.signature).channel_stride()),
                           Divisor(ceil_div(rule.channels, 4)),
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
