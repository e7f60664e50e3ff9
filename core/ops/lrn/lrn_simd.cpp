#include "core/ops/lrn/lrn_simd.h"

#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/lrn/lrn_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

// The terms of a window sum, with zeros on both sides so that every tap can load a whole vector.
template <class Real>
class Terms {
 public:
  Terms(const LrnRule& rule, const LrnTile<Real>& tile, std::vector<Real>& storage)
      : channel_of_(tile.channel_of), step_(tile.channel_step), channels_(static_cast<Real>(rule.channels)) {
    const Index margin = std::max(rule.before, rule.after) * step_ + kLanesOf<Real>;
    storage.resize(std::max<std::size_t>(storage.size(), tile.count + 2 * margin));
    values_ = storage.data() + margin;
    std::fill_n(values_ - margin, margin, 0.0F);
    std::fill_n(values_ + tile.count, margin, 0.0F);
  }

  Real* at(Index i) const { return values_ + i; }

  // Each window is summed afresh: a running sum would let one large value wipe out the small ones after it.
  HWY_INLINE VectorOf<Real> window_sum(Index i, Index before, Index after) const {
    VectorOf<Real> sum = hn::Zero(kTagOf<Real>);
    if (!channel_of_) {
      for (Index tap = -before; tap <= after; ++tap) sum += Whole::load(at(i + tap * step_));
      return sum;
    }
    const auto channel = hn::LoadU(kTagOf<Real>, channel_of_ + i);
    const auto one = hn::Set(kTagOf<Real>, 1);
    auto below = channel;
    auto above = hn::Set(kTagOf<Real>, channels_ - 1) - channel;
    const auto tap = [&](auto& room, Index offset) HWY_ATTR {
      const VectorOf<Real> term =
          hn::IfThenElseZero(room > hn::Zero(kTagOf<Real>), Whole::load(at(i + offset)));
      room -= one;
      return term;
    };
    for (Index reach = 1; reach <= std::min(before, after); ++reach)
      sum += tap(below, -reach) + tap(above, reach);
    // An even window reaches one farther on one side.
    if (before != after) sum += before > after ? tap(below, -before) : tap(above, after);
    return sum + Whole::load(at(i));
  }

 private:
  const Real* channel_of_;
  Index step_;
  Real channels_;
  Real* values_;
};

// s^-beta, or NaN where s is so far from 1 that float would miss the tolerance.
template <class Real>
class Power {
 public:
  explicit Power(const LrnRule& rule)
      : beta_(static_cast<Real>(rule.beta)), least_(1 / rule.float_limit()), most_(rule.float_limit()) {}

  HWY_INLINE VectorOf<Real> operator()(VectorOf<Real> s) const {
    return hn::IfThenElse(hn::And(s > splat<Real>(least_), s < splat<Real>(most_)), unchecked(s),
                          hn::NaN(kTagOf<Real>));
  }

 private:
  HWY_INLINE VectorOf<Real> unchecked(VectorOf<Real> s) const {
    if (beta_ == 0.5F) return splat<Real>(1) / hn::Sqrt(s);
    if (beta_ == 1) return splat<Real>(1) / s;
    if (beta_ != 0.75F) return exp_of(splat<Real>(-beta_) * hn::Log(kTagOf<Real>, s));
    const VectorOf<Real> root = hn::Sqrt(s);
    return splat<Real>(1) / (root * hn::Sqrt(root));
  }

  Real beta_;
  Real least_;
  Real most_;
};

// Straight from the planes, whose rows stay in the first cache for as long as a window needs them.
template <class Real>
bool lrn_across_planes(const LrnRule rule, const LrnTile<Real> tile) {
  const Power<Real> power(rule);
  const VectorOf<Real> a = splat<Real>(static_cast<Real>(rule.a));
  const VectorOf<Real> bias = splat<Real>(static_cast<Real>(rule.bias));
  VectorOf<Real> poison = hn::Zero(kTagOf<Real>);
  for (Index channel = 0; channel < rule.channels; ++channel) {
    const Range window = Range{channel - rule.before, channel + rule.after + 1}.cut_to(rule.channels);
    const Real* first = tile.x + window.start * tile.stride;
    const Real* own = tile.x + channel * tile.stride;
    Real* out = tile.out + channel * tile.stride;
    for_vectors<Real>(tile.channel_step, [&](Index i, auto at) HWY_ATTR {
      __builtin_prefetch(own + (rule.after + 2) * tile.stride + i);
      __builtin_prefetch(out + 2 * tile.stride + i);
      VectorOf<Real> sum = hn::Zero(kTagOf<Real>);
      for (Index tap = 0; tap < window.size(); ++tap) {
        const VectorOf<Real> x = at.load(first + tap * tile.stride + i);
        sum = hn::MulAdd(x, x, sum);
      }
      const VectorOf<Real> result = at.load(own + i) * power(hn::MulAdd(a, sum, bias));
      poison = hn::Or(poison, at.padded(result * splat<Real>(0), 0));
      at.store(result, out + i);
    });
  }
  return !hn::AllFalse(kTagOf<Real>, hn::IsNaN(poison));
}

template <class Real>
bool lrn_kernel(const LrnRule& given_rule, const LrnTile<Real>& given_tile) {
  if (given_tile.stride > 0) return lrn_across_planes(given_rule, given_tile);
  // Copies, which the compiler need not reload after each store.
  const LrnRule rule = given_rule;
  const LrnTile<Real> tile = given_tile;
  thread_local std::vector<Real> square_storage;
  thread_local std::vector<Real> pull_storage;
  const Power<Real> power(rule);
  const VectorOf<Real> a = splat<Real>(static_cast<Real>(rule.a));
  const VectorOf<Real> bias = splat<Real>(static_cast<Real>(rule.bias));

  const Terms<Real> squares(rule, tile, square_storage);
  for_vectors<Real>(tile.count, [&](Index i, auto at) HWY_ATTR {
    const VectorOf<Real> x = at.load(tile.x + i);
    at.store(x * x, squares.at(i));
  });
  const auto s_at = [&](Index i) HWY_ATTR {
    return hn::MulAdd(a, squares.window_sum(i, rule.before, rule.after), bias);
  };

  VectorOf<Real> poison = hn::Zero(kTagOf<Real>);
  const auto finish = [&](VectorOf<Real> result, Index i, auto at) HWY_ATTR {
    // The roots leave memory idle, so the next tile is fetched meanwhile.
    __builtin_prefetch(tile.x + tile.count + i);
    poison = hn::Or(poison, at.padded(result * splat<Real>(0), 0));
    at.store(result, tile.out + i);
  };
  if (!tile.grad) {
    for_vectors<Real>(
        tile.count, [&](Index i, auto at) HWY_ATTR { finish(at.load(tile.x + i) * power(s_at(i)), i, at); });
  } else {
    const Terms<Real> pulls(rule, tile, pull_storage);
    for_vectors<Real>(tile.count, [&](Index i, auto at) HWY_ATTR {
      // So is the rest of the next tile.
      __builtin_prefetch(tile.grad + tile.count + i);
      __builtin_prefetch((tile.y ? tile.y : tile.x) + tile.count + i);
      __builtin_prefetch(tile.out + tile.count + i);
      const VectorOf<Real> s = s_at(i);
      const VectorOf<Real> scale = power(s);
      const VectorOf<Real> g = at.load(tile.grad + i);
      const VectorOf<Real> y = tile.y ? at.load(tile.y + i) : at.load(tile.x + i) * scale;
      at.store(hn::IfThenElse(hn::IsNaN(scale), scale, g * y / s), pulls.at(i));
      at.store(g * scale, tile.out + i);
    });
    const VectorOf<Real> factor = splat<Real>(static_cast<Real>(2 * rule.a * rule.beta));
    for_vectors<Real>(tile.count, [&](Index i, auto at) HWY_ATTR {
      const VectorOf<Real> pull = pulls.window_sum(i, rule.after, rule.before);
      finish(hn::NegMulAdd(factor * at.load(tile.x + i), pull, at.load(tile.out + i)), i, at);
    });
  }
  return !hn::AllFalse(kTagOf<Real>, hn::IsNaN(poison));
}
FOVEA_INSTANCES(lrn_kernel)

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

FOVEA_EXPORT_INSTANCES(lrn_kernel)

template <class Real>
bool lrn_tile(const LrnRule& rule, const LrnTile<Real>& tile) {
  return lrn_kernel<Real>()(rule, tile);
}
template bool lrn_tile(const LrnRule&, const LrnTile<float>&);
template bool lrn_tile(const LrnRule&, const LrnTile<double>&);

}  // namespace fovea::simd
#endif
