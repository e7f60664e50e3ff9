#include "core/ops/lrn/lrn_simd.h"

#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/lrn/lrn_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

// The terms of a window sum, with zeros on both sides so that every tap can load a whole vector.
class Terms {
 public:
  Terms(const LrnRule& rule, const LrnTile& tile, std::vector<float>& storage)
      : channel_of_(tile.channel_of),
        step_(tile.channel_step),
        channels_(static_cast<std::int32_t>(rule.channels)) {
    const Index margin = std::max(rule.before, rule.after) * step_ + kLanes;
    storage.resize(std::max<std::size_t>(storage.size(), tile.count + 2 * margin));
    values_ = storage.data() + margin;
    std::fill_n(values_ - margin, margin, 0.0F);
    std::fill_n(values_ + tile.count, margin, 0.0F);
  }

  float* at(Index i) const { return values_ + i; }

  // Each window is summed afresh: a running sum would let one large value wipe out the small ones after it.
  HWY_INLINE Floats window_sum(Index i, Index before, Index after) const {
    Floats sum = hn::Zero(kFloats);
    if (!channel_of_) {
      for (Index tap = -before; tap <= after; ++tap) sum += Whole::load(at(i + tap * step_));
      return sum;
    }
    const auto channel = hn::LoadU(kInts, channel_of_ + i);
    const auto one = hn::Set(kInts, 1);
    auto below = channel;
    auto above = hn::Set(kInts, channels_ - 1) - channel;
    const auto tap = [&](auto& room, Index offset) HWY_ATTR {
      const Floats term =
          hn::IfThenElseZero(hn::RebindMask(kFloats, room > hn::Zero(kInts)), Whole::load(at(i + offset)));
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
  const std::int32_t* channel_of_;
  Index step_;
  std::int32_t channels_;
  float* values_;
};

// s^-beta, or NaN where s is so far from 1 that float would miss the tolerance.
class Power {
 public:
  explicit Power(const LrnRule& rule)
      : beta_(static_cast<float>(rule.beta)), least_(1 / rule.float_limit()), most_(rule.float_limit()) {}

  HWY_INLINE Floats operator()(Floats s) const {
    return hn::IfThenElse(hn::And(s > splat(least_), s < splat(most_)), unchecked(s), hn::NaN(kFloats));
  }

 private:
  HWY_INLINE Floats unchecked(Floats s) const {
    if (beta_ == 0.5F) return splat(1) / hn::Sqrt(s);
    if (beta_ == 1) return splat(1) / s;
    if (beta_ != 0.75F) return exp_of(splat(-beta_) * hn::Log(kFloats, s));
    const Floats root = hn::Sqrt(s);
    return splat(1) / (root * hn::Sqrt(root));
  }

  float beta_;
  float least_;
  float most_;
};

bool lrn_kernel(const LrnRule& given_rule, const LrnTile& given_tile) {
  // Copies, which the compiler need not reload after each store.
  const LrnRule rule = given_rule;
  const LrnTile tile = given_tile;
  thread_local std::vector<float> square_storage;
  thread_local std::vector<float> pull_storage;
  const Power power(rule);
  const Floats a = splat(static_cast<float>(rule.a));
  const Floats bias = splat(static_cast<float>(rule.bias));

  const Terms squares(rule, tile, square_storage);
  for_vectors(tile.count, [&](Index i, auto at) HWY_ATTR {
    const Floats x = at.load(tile.x + i);
    at.store(x * x, squares.at(i));
  });
  const auto s_at = [&](Index i) HWY_ATTR {
    return hn::MulAdd(a, squares.window_sum(i, rule.before, rule.after), bias);
  };

  Floats poison = hn::Zero(kFloats);
  const auto finish = [&](Floats result, Index i, auto at) HWY_ATTR {
    // The roots leave memory idle, so the next tile is fetched meanwhile.
    __builtin_prefetch(tile.x + tile.count + i);
    poison = hn::Or(poison, at.padded(result - result, 0));
    at.store(result, tile.out + i);
  };
  if (!tile.grad) {
    for_vectors(tile.count,
                [&](Index i, auto at) HWY_ATTR { finish(at.load(tile.x + i) * power(s_at(i)), i, at); });
  } else {
    const Terms pulls(rule, tile, pull_storage);
    for_vectors(tile.count, [&](Index i, auto at) HWY_ATTR {
      const Floats s = s_at(i);
      const Floats scale = power(s);
      const Floats g = at.load(tile.grad + i);
      const Floats y = tile.y ? at.load(tile.y + i) : at.load(tile.x + i) * scale;
      at.store(hn::IfThenElse(hn::IsNaN(scale), scale, g * y / s), pulls.at(i));
      at.store(g * scale, tile.out + i);
    });
    const Floats factor = splat(static_cast<float>(2 * rule.a * rule.beta));
    for_vectors(tile.count, [&](Index i, auto at) HWY_ATTR {
      const Floats pull = pulls.window_sum(i, rule.after, rule.before);
      finish(hn::NegMulAdd(factor * at.load(tile.x + i), pull, at.load(tile.out + i)), i, at);
    });
  }
  return !hn::AllFalse(kFloats, hn::IsNaN(poison));
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(lrn_kernel);

bool lrn_tile(const LrnRule& rule, const LrnTile& tile) {
  return HWY_DYNAMIC_DISPATCH(lrn_kernel)(rule, tile);
}

}  // namespace fovea::simd
#endif
