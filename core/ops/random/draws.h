#pragma once

#include <random>

#include "core/ops/random/counted_draws.h"
#include "core/ops/random/numpy_draws.h"
#include "core/ops/random/twister_draws.h"

// Each generator's values one at a time: `at(element, notes)`, with the elements in rising order.
namespace fovea {

template <class Real>
struct JaxDraws {
  DrawPlan plan;

  double at(Index element, Lines* notes) const {
    const Real value = jax_value<Real>(plan.seed, element, plan.is_normal);
    if (!notes) return value;
    const threefry2x32_ctr_t words = jax_words(plan.seed, element);
    const Real uniform = jax_uniform<Real>(words.v[0], words.v[1]);
    note(notes, "Threefry with the key {:016x} turns the counter {} into the words {:08x} {:08x}", plan.seed,
         element, words.v[0], words.v[1]);
    note(notes, "u = {} = {}",
         plan.is_wide ? "(their top 52 bits) / 2^52" : "(the top 23 bits of their xor) / 2^23", uniform);
    if (plan.is_normal)
      note(notes, "z = √2·erfinv({}) = {}, with u moved to between −1 and 1", jax_centred(uniform), value);
    return value;
  }
};

struct CardDraws {
  DrawPlan plan;

  double at(Index element, Lines* notes) const {
    const Index threads = plan.threads();
    const int lane = static_cast<int>(element / threads % 4);
    const Block words = card_words(plan.seed, element / threads / 4, element % threads);
    const auto value = card_value<double>(words, lane, plan.is_normal);
    if (!notes) return value;
    note(notes, "The kernel has {} threads. This is value {} of thread {}, in round {}.", threads, lane,
         element % threads, element / threads / 4);
    note(notes,
         "Philox with the key {:016x} gives that thread and round the words {:08x} {:08x} {:08x} {:08x}",
         plan.seed, words.v[0], words.v[1], words.v[2], words.v[3]);
    if (!plan.is_normal) {
      note(notes, "u = word {} / 2^32 + 2^−33 = {}, where 1 would become 0", lane,
           card_uniform(words.v[lane]));
      return value;
    }
    note(notes, "words {} and {}, each / 2^32 + 2^−33: a = {}, b = {}", lane & 2, lane | 1,
         card_uniform(words.v[lane & 2]), card_uniform(words.v[lane | 1]));
    note(notes, "z = sqrt(−2·ln(a))·{}(2π·b) = {:.9g}", lane % 2 == 0 ? "sin" : "cos", value);
    return value;
  }
};

/// Calls `visit` with the plan's draws. `make_twister` gives the Mersenne Twister for its seed.
template <class MakeTwister, class Visit>
auto visit_draws(const DrawPlan& plan, MakeTwister make_twister, Visit visit) {
  switch (plan.generator) {
    case Generator::torch: return visit(TorchDraws(plan, make_twister()));
    case Generator::numpy_legacy: return visit(LegacyDraws(plan, make_twister()));
    case Generator::numpy:
      return plan.is_wide ? visit(NumpyDraws<double>(plan)) : visit(NumpyDraws<float>(plan));
    case Generator::jax: return plan.is_wide ? visit(JaxDraws<double>{plan}) : visit(JaxDraws<float>{plan});
    default: return visit(CardDraws{plan});
  }
}

template <class Visit>
auto visit_draws(const DrawPlan& plan, Visit visit) {
  // NOLINTNEXTLINE(cert-msc51-cpp): the user's seed is the point.
  return visit_draws(
      plan, [&] { return std::mt19937(static_cast<std::uint32_t>(plan.seed)); }, visit);
}

}  // namespace fovea
