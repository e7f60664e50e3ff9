#include "core/ops/lrn/kernels.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/convert.h"
#include "gpu/kernels/divisor.h"
#include "gpu/kernels/launch.h"

// One thread takes four channels of a pixel, and loads once what their windows share. Adjacent threads read
// adjacent values in either layout.
namespace fovea::gpu {
namespace {

template <class Real>
struct Normaliser {
  Real base;
  Real scale;
};

template <class Real, class Stored, class Offset>
struct LrnKernels {
  // An element with its channel, from which the other channels of its pixel are found.
  struct Site {
    Offset flat;
    Offset channel;
  };

  LrnRule exact_rule;
  LrnRuleIn<Real> rule;
  DivisorOf<Offset> stride;
  Values<Stored> x;
  Values<Stored> grad;
  Values<Stored> y;
  Values<Stored> out;
  Offset channels = static_cast<Offset>(rule.channels);
  DivisorOf<Offset> quads{ceil_div(rule.channels, 4)};  ///< Of a pixel's channels.
  float float_limit = exact_rule.float_limit();

  FOVEA_DEVICE Site first_site(Index thread) const {
    const auto pixel = stride.divide(static_cast<Offset>(thread));
    const auto quad = quads.divide(pixel.quotient);
    return {(quad.quotient * channels + 4 * quad.remainder) * stride.value() + pixel.remainder,
            4 * quad.remainder};
  }

  FOVEA_DEVICE Site moved(Site from, Offset channel) const {
    return {from.flat + (channel - from.channel) * stride.value(), channel};
  }

  // One that is past the last stands for the last, so that no load needs a branch.
  FOVEA_DEVICE Site site_of(Site first, Offset step) const {
    return moved(first, std::clamp<Offset>(first.channel + step, 0, channels - 1));
  }

  // The sums of `term(flat)` over the windows of the four, which share all but three channels at each end.
  template <class Term>
  FOVEA_DEVICE Quad<Real> window_sums(Site first, Index reach_before, Index reach_after, Term term) const {
    const auto before = static_cast<Offset>(std::min(reach_before, rule.channels));
    const auto after = static_cast<Offset>(std::min(reach_after, rule.channels));
    const auto term_at = [&](Offset step) {
      const Real value = term(site_of(first, step).flat);
      return is_within(first.channel + step, channels) ? value : 0;
    };
    Quad<Real> sums;
    if (before + after < 2) {
      FOVEA_UNROLL
      for (int i = 0; i < 4; ++i)
        sums[i] = term_at(i - before) + (before + after == 1 ? term_at(i + after) : 0);
      return sums;
    }
    const std::array low = {term_at(-before), term_at(1 - before), term_at(2 - before)};
    const std::array high = {term_at(after + 1), term_at(after + 2), term_at(after + 3)};
    Real shared = 0;
    FOVEA_UNROLL_TWICE
    for (Offset c = std::max<Offset>(0, first.channel + 3 - before);
         c <= std::min(channels - 1, first.channel + after); ++c)
      shared += term(moved(first, c).flat);
    return {{low[0] + (low[1] + (low[2] + shared)), low[1] + (low[2] + shared) + high[0],
             low[2] + shared + high[0] + high[1], shared + high[0] + high[1] + high[2]}};
  }

  template <class Number>
  FOVEA_DEVICE Number square_at(Offset flat) const {
    const Number value = x.template at<Number>(flat);
    return value * value;
  }

  FOVEA_DEVICE Normaliser<double> normaliser_of(double squares) const {
    return {exact_rule.base(squares), exact_rule.scale(exact_rule.base(squares))};
  }

  // The scale is NaN wherever float would miss the tolerance.
  FOVEA_DEVICE Normaliser<float> normaliser_of(float squares) const {
    const float base = rule.base(squares);
    const float root = inverse_root(base);
    const float by_roots = rule.beta == 0.5F ? root : root * root * (rule.beta == 1 ? 1 : inverse_root(root));
    const float scale = rule.has_root_power() ? by_roots : rule.scale(base);
    return {base,
            base < float_limit && base * float_limit > 1 ? scale : std::numeric_limits<float>::quiet_NaN()};
  }

  FOVEA_DEVICE Quad<Real> squares_around(Site first) const {
    return window_sums(first, rule.before, rule.after, [&](Offset flat) { return square_at<Real>(flat); });
  }

  FOVEA_DEVICE Normaliser<double> normaliser_at(Site at) const {
    const Range window = rule.window(at.channel);
    double squares = 0;
    for (Index c = window.start; c < window.stop; ++c)
      squares += square_at<double>(moved(at, static_cast<Offset>(c)).flat);
    return normaliser_of(squares);
  }

  template <class Number>
  FOVEA_DEVICE Number pull_term(Site at, Normaliser<Number> n) const {
    const Number given = (y.exists() ? y : x).template at<Number>(at.flat);
    const Number term = grad.template at<Number>(at.flat) * (y.exists() ? given : given * n.scale) / n.base;
    return sizeof(Number) == 4 && std::isnan(n.scale) ? n.scale : term;
  }

  FOVEA_DEVICE double in_float64(Site at) const {
    const double scale = normaliser_at(at).scale;
    if (!grad.exists()) return x.template at<double>(at.flat) * scale;
    const Range holders = rule.holders(at.channel);
    double pull = 0;
    for (Index c = holders.start; c < holders.stop; ++c) {
      const Site holder = moved(at, static_cast<Offset>(c));
      pull += pull_term(holder, normaliser_at(holder));
    }
    return exact_rule.gradient(grad.template at<double>(at.flat), scale, x.template at<double>(at.flat),
                               pull);
  }

  template <class To>
  FOVEA_DEVICE void put(const Values<To>& to, Site first, const Quad<Real>& values) const {
    if (stride.value() == 1) return to.put_quad(first.flat, channels - first.channel, values);
    FOVEA_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (first.channel + i < channels) to.put(first.flat + i * stride.value(), values[i]);
    }
  }

  FOVEA_DEVICE void put_results(Site first, const Quad<Real>& results) const {
    if (sizeof(Real) == 8 || std::isfinite(results[0] + results[1] + results[2] + results[3]))
      return put(out, first, results);
    FOVEA_ROLLED
    for (int i = 0; i < 4 && first.channel + i < channels; ++i)
      out.put(site_of(first, i).flat, in_float64(site_of(first, i)));
  }
};

template <class Real, class Stored, class Offset>
void lrn_forward(const LrnKernels<Real, Stored, Offset>& k, Index size) {
  launch_each(size / k.rule.channels * k.quads.value(), [=] FOVEA_LAMBDA(Index thread) {
    const auto first = k.first_site(thread);
    Quad<Real> results;
    FOVEA_UNROLL
    for (int i = 0; i < 4; ++i) results[i] = k.x.template at<Real>(k.site_of(first, i).flat);
    const Quad<Real> squares = k.squares_around(first);
    FOVEA_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (first.channel + i < k.channels) results[i] *= k.normaliser_of(squares[i]).scale;
    }
    k.put_results(first, results);
  });
}

template <class Real, class Stored, class Offset>
void lrn_backward(const LrnKernels<Real, Stored, Offset>& k, Index size) {
  const Index threads = size / k.rule.channels * k.quads.value();
  const std::array kept = {DeviceTensor::of(dtype_of<Real>(), size),
                           DeviceTensor::of(dtype_of<Real>(), size)};
  const Values<Real> terms(kept[0]);
  const Values<Real> scales(kept[1]);
  launch_each(threads, [=] FOVEA_LAMBDA(Index thread) {
    const auto first = k.first_site(thread);
    const Quad<Real> squares = k.squares_around(first);
    Quad<Real> own_terms{};
    Quad<Real> own_scales{};
    FOVEA_UNROLL
    for (int i = 0; i < 4 && first.channel + i < k.channels; ++i) {
      const Normaliser<Real> n = k.normaliser_of(squares[i]);
      own_terms[i] = k.pull_term(k.site_of(first, i), n);
      own_scales[i] = n.scale;
    }
    k.put(terms, first, own_terms);
    k.put(scales, first, own_scales);
  });
  launch_each(threads, [=] FOVEA_LAMBDA(Index thread) {
    const auto first = k.first_site(thread);
    Quad<Real> results = k.window_sums(first, k.rule.after, k.rule.before,
                                       [&](Offset flat) { return terms.template at<Real>(flat); });
    FOVEA_UNROLL
    for (int i = 0; i < 4; ++i) {
      const Offset flat = k.site_of(first, i).flat;
      results[i] = k.rule.gradient(k.grad.template at<Real>(flat), scales.template at<Real>(flat),
                                   k.x.template at<Real>(flat), results[i]);
    }
    k.put_results(first, results);
  });
}

template <class Stored, class Offset, class Real>
void lrn_in(const Launch& call, const LrnRuleIn<Real>& rule) {
  const bool gradient = !call.signature.op->forward.empty();
  const auto operands = [&](const char* name) { return as_operands(call.out.dtype, call.input(name)); };
  const DeviceTensor x = operands(gradient ? "input_image" : "input");
  const DeviceTensor grad = gradient ? operands("input_grads") : DeviceTensor();
  const DeviceTensor y = gradient ? operands("output_image") : DeviceTensor();
  const LrnKernels<Real, Stored, Offset> kernels{
      lrn_rule(call.signature),
      rule,
      DivisorOf<Offset>(lrn_geometry(call.signature).channel_stride()),
      Values<Stored>(x),
      Values<Stored>(grad),
      Values<Stored>(y),
      Values<Stored>(call.out)};
  gradient ? lrn_backward(kernels, call.out.size) : lrn_forward(kernels, call.out.size);
}

}  // namespace

void launch_lrn(const Launch& call) {
  const LrnRule rule = lrn_rule(call.signature);
  if (call.out.size > most_narrow_offset() || !rule.suits_floats()) return lrn_in<void, Index>(call, rule);
  if (call.out.dtype == DType::float64) return lrn_in<double, int>(call, rule);
  call.out.dtype == DType::float32 ? lrn_in<float, int>(call, rule.in_floats())
                                   : lrn_in<HalfBits, int>(call, rule.in_floats());
}

Launchers lrn_launchers() { return {{"lrn", launch_lrn}, {"lrn_grad", launch_lrn}}; }

}  // namespace fovea::gpu
