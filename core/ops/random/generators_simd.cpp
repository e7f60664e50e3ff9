#include "core/ops/random/generators_simd.h"

#include <algorithm>

#include "core/ops/random/counted_draws.h"
#include "core/ops/random/twister_draws.h"
#include "core/simd/draws.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/random/generators_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

// Loops without Highway's types are left to the compiler, which makes vector code of them for each target.

constexpr Index kTwisterShift = 397;
constexpr Index kDrawBatch = 512;

HWY_INLINE std::uint32_t twisted(std::uint32_t word, std::uint32_t next, std::uint32_t far) {
  const std::uint32_t joined = (word & 0x80000000) | (next & 0x7fffffff);
  return far ^ joined >> 1 ^ (-(joined & 1) & 0x9908b0df);
}

HWY_INLINE std::uint32_t tempered(std::uint32_t word) {
  word ^= word >> 11;
  word ^= word << 7 & 0x9d2c5680;
  word ^= word << 15 & 0xefc60000;
  return word ^ word >> 18;
}

void twist_kernel(TwisterState& state, Index twists, std::uint32_t* words) {
  // Laid end to end, the states follow one recurrence with no wrapping.
  constexpr Index kTogether = 8;
  HWY_ALIGN std::array<std::uint32_t, (kTogether + 1) * kTwisterWords> line;
  std::ranges::copy(state, line.begin());
  for (Index done = 0; done < twists; done += kTogether) {
    const Index count = std::min(kTogether, twists - done) * kTwisterWords;
    for (Index i = 0; i < count; ++i)
      line[i + kTwisterWords] = twisted(line[i], line[i + 1], line[i + kTwisterShift]);
    if (words) {
      for (Index i = 0; i < count; ++i) words[done * kTwisterWords + i] = tempered(line[i + kTwisterWords]);
    }
    std::copy_n(&line[count], kTwisterWords, line.begin());
  }
  std::copy_n(line.begin(), kTwisterWords, state.begin());
}

void leading_words_kernel(std::uint32_t first_seed, std::uint32_t* words) {
  using Row = std::array<std::uint32_t, kSeedsAtOnce>;
  HWY_ALIGN std::array<Row, kLeadingWords + 1> first;
  HWY_ALIGN Row row;
  for (std::uint32_t i = 0; i < kSeedsAtOnce; ++i) row[i] = first_seed + i;
  for (std::uint32_t position = 0; position < kTwisterShift + kLeadingWords; ++position) {
    if (position <= kLeadingWords) first[position] = row;
    if (const Index word = position - kTwisterShift; word >= 0) {
      for (Index i = 0; i < kSeedsAtOnce; ++i)
        words[word * kSeedsAtOnce + i] = tempered(twisted(first[word][i], first[word + 1][i], row[i]));
    }
    for (std::uint32_t& value : row) value = next_twister_seed(value, position + 1);
  }
}

// In place: the uniforms, of which `radii` are above 0, become r·cos(t) and r·sin(t). Both have room for
// whole vectors.
template <class Real>
HWY_INLINE void box_muller(Real* radii, Real* turns, Index count) {
  constexpr hn::ScalableTag<Real> kTag;
  constexpr Index kStep = hn::MaxLanes(kTag);
  for (Index i = 0; i < count; i += kStep)
    hn::StoreU(hn::Sqrt(hn::Set(kTag, -2) * hn::Log(kTag, hn::LoadU(kTag, radii + i))), kTag, radii + i);
  for (Index i = 0; i < count; i += kStep) {
    const auto radius = hn::LoadU(kTag, radii + i);
    const auto turn = hn::LoadU(kTag, turns + i);
    const auto angle = (turn - hn::Round(turn)) * hn::Set(kTag, static_cast<Real>(kTwoPi));
    hn::StoreU(radius * hn::Cos(kTag, angle), kTag, radii + i);
    hn::StoreU(radius * hn::Sin(kTag, angle), kTag, turns + i);
  }
}

template <class Real>
HWY_INLINE void torch_values_as(bool is_normal, const std::uint32_t* HWY_RESTRICT words, Index count,
                                Real* HWY_RESTRICT out) {
  constexpr Index kEach = sizeof(Real) / 4;
  constexpr Index kHalf = kTorchBlock / 2;
  for (Index i = 0; i < (is_normal ? 0 : count); ++i) out[i] = torch_uniform<Real>(words + kEach * i);
  HWY_ALIGN std::array<Real, kDrawBatch> radii{};
  HWY_ALIGN std::array<Real, kDrawBatch> turns{};
  for (Index first = 0; is_normal && first < count; first += 2 * kDrawBatch) {
    const Index pairs = std::min(kDrawBatch, (count - first) / 2);
    for (Index i = 0; i < 2 * pairs; ++i) out[first + i] = torch_uniform<Real>(words + kEach * (first + i));
    for (Index pair = 0; pair < pairs; pair += kHalf) {
      std::copy_n(out + first + 2 * pair, kHalf, &radii[pair]);
      std::copy_n(out + first + 2 * pair + kHalf, kHalf, &turns[pair]);
    }
    for (Real& radius : radii) radius = 1 - radius;
    box_muller(radii.data(), turns.data(), pairs);
    for (Index pair = 0; pair < pairs; pair += kHalf) {
      std::copy_n(&radii[pair], kHalf, out + first + 2 * pair);
      std::copy_n(&turns[pair], kHalf, out + first + 2 * pair + kHalf);
    }
  }
}

void torch_values_kernel(const DrawPlan& plan, const std::uint32_t* words, Index count, void* out) {
  plan.is_wide ? torch_values_as(plan.is_normal, words, count, static_cast<double*>(out))
               : torch_values_as(plan.is_normal, words, count, static_cast<float*>(out));
}

template <class Real>
HWY_INLINE void into_jax_normals(std::array<Real, kDrawBatch>& values) {
  constexpr hn::ScalableTag<Real> kTag;
  constexpr Index kStep = hn::MaxLanes(kTag);
  const auto one = hn::Set(kTag, 1);
  HWY_ALIGN std::array<Real, kDrawBatch> ts;
  for (Real& value : values) value = jax_centred(value);
  for (Index i = 0; i < kDrawBatch; i += kStep) {
    const auto x = hn::LoadU(kTag, &values[i]);
    hn::StoreU(hn::MulAdd(hn::Log(kTag, (one - x) * (one + x)), hn::Set(kTag, -0.25), hn::Neg(one)), kTag,
               &ts[i]);
  }
  for (Index i = 0; i < kDrawBatch; i += kStep) {
    const auto t = hn::LoadU(kTag, &ts[i]);
    auto sum = hn::Zero(kTag);
#pragma GCC unroll 32
    for (const Real term : kInverseErfTerms<Real>) sum = hn::MulAdd(sum, t, hn::Set(kTag, term));
    const auto normals = sum * hn::LoadU(kTag, &values[i]) * hn::Set(kTag, static_cast<Real>(kRootOfTwo));
    hn::StoreU(hn::IfThenElse(t < one, normals, hn::LoadU(kTag, &values[i])), kTag, &values[i]);
    if (hn::AllTrue(kTag, t < one)) continue;
    for (Index lane = i; lane < i + kStep; ++lane) {
      if (ts[lane] >= 1) values[lane] = static_cast<Real>(kRootOfTwo * inverse_erf_in_tail(values[lane]));
    }
  }
}

template <class Real>
HWY_INLINE void jax_values_as(const DrawPlan plan, Range elements, Real* out) {
  HWY_ALIGN std::array<Real, kDrawBatch> values;
  for (Index first = elements.start; first < elements.stop; first += kDrawBatch) {
    // A batch starts at a multiple of its length, so the counter's high word is the same throughout.
    const threefry2x32_key_t key = {
        {high_word(static_cast<Index>(plan.seed)), low_word(static_cast<Index>(plan.seed))}};
    for (std::uint32_t i = 0; i < kDrawBatch; ++i) {
      const threefry2x32_ctr_t words = threefry2x32_R(20, {{high_word(first), low_word(first) + i}}, key);
      values[i] = jax_uniform<Real>(words.v[0], words.v[1]);
    }
    if (plan.is_normal) into_jax_normals(values);
    std::copy_n(values.data(), std::min(kDrawBatch, elements.stop - first), out + (first - elements.start));
  }
}

void jax_values_kernel(const DrawPlan& plan, Range elements, void* out) {
  plan.is_wide ? jax_values_as(plan, elements, static_cast<double*>(out))
               : jax_values_as(plan, elements, static_cast<float*>(out));
}

void card_values_kernel(const DrawPlan& plan, Index round, Index first_thread, float* HWY_RESTRICT out) {
  HWY_ALIGN std::array<std::uint32_t, 4 * kThreadsABlock> words;
  words_of_streams({low_word(static_cast<Index>(plan.seed)), high_word(static_cast<Index>(plan.seed)),
                    low_word(first_thread), 0},
                   round, kThreadsABlock, words.data());
  for (std::size_t i = 0; i < words.size(); ++i) out[i] = card_uniform(words[i]);
  if (!plan.is_normal)
    return void(std::transform(out, out + words.size(), out,
                               [](float uniform) HWY_ATTR { return below_one(uniform); }));
  for (float* pair : {out, out + 2 * kThreadsABlock}) {
    box_muller(pair, pair + kThreadsABlock, kThreadsABlock);
    // The sine comes first.
    std::swap_ranges(pair, pair + kThreadsABlock, pair + kThreadsABlock);
  }
}

void pair_into_normals_kernel(double* values, Index pairs) {
  HWY_ALIGN std::array<double, kDrawBatch> radii{};
  HWY_ALIGN std::array<double, kDrawBatch> turns{};
  for (Index first = 0; first < pairs; first += kDrawBatch, values += 2 * kDrawBatch) {
    const Index count = std::min(kDrawBatch, pairs - first);
    for (Index i = 0; i < count; ++i) {
      radii[i] = std::max(values[2 * i], kLeastUniform);
      turns[i] = values[2 * i + 1];
    }
    box_muller(radii.data(), turns.data(), count);
    for (Index i = 0; i < count; ++i) {
      values[2 * i] = turns[i];
      values[2 * i + 1] = radii[i];
    }
  }
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(twist_kernel);
HWY_EXPORT(leading_words_kernel);
HWY_EXPORT(torch_values_kernel);
HWY_EXPORT(jax_values_kernel);
HWY_EXPORT(card_values_kernel);
HWY_EXPORT(pair_into_normals_kernel);

TwisterState seeded_twister(std::uint32_t seed) {
  TwisterState state{seed};
  for (std::uint32_t i = 1; i < kTwisterWords; ++i) state[i] = next_twister_seed(state[i - 1], i);
  return state;
}

void twist(TwisterState& state, Index twists, std::uint32_t* words) {
  HWY_DYNAMIC_DISPATCH(twist_kernel)(state, twists, words);
}

void leading_twister_words(std::uint32_t first_seed, std::uint32_t* words) {
  HWY_DYNAMIC_DISPATCH(leading_words_kernel)(first_seed, words);
}

void torch_values(const DrawPlan& plan, const std::uint32_t* words, Index count, void* out) {
  HWY_DYNAMIC_DISPATCH(torch_values_kernel)(plan, words, count, out);
}

void jax_values(const DrawPlan& plan, Range elements, void* out) {
  HWY_DYNAMIC_DISPATCH(jax_values_kernel)(plan, elements, out);
}

void card_values(const DrawPlan& plan, Index round, Index first_thread, float* out) {
  HWY_DYNAMIC_DISPATCH(card_values_kernel)(plan, round, first_thread, out);
}

void pair_into_normals(double* values, Index pairs) {
  HWY_DYNAMIC_DISPATCH(pair_into_normals_kernel)(values, pairs);
}

}  // namespace fovea::simd
#endif
