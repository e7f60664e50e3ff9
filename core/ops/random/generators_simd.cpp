#include "core/ops/random/generators_simd.h"

#include <algorithm>

#include "core/ops/random/counted_draws.h"
#include "core/ops/random/twister_draws.h"
#include "core/simd/draws.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/random/generators_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/normals-inl.h"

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
// whole vectors. Twice as many values are fetched from `upcoming` meanwhile.
template <class Real>
HWY_INLINE void box_muller(Real* radii, Real* turns, Index count, const Real* upcoming) {
  using Bits = hwy::MakeUnsigned<Real>;
  for (Index i = 0; i < count; i += kLanesOf<Real>) {
    hwy::Prefetch(upcoming + i);
    Whole::store(hn::Sqrt(minus_twice_log(Whole::load(radii + i))), radii + i);
  }
  // Adding this leaves the nearest number of half turns in the low bits.
  const auto magic = splat<Real>(Real{1.5} / std::numeric_limits<Real>::epsilon());
  for (Index i = 0; i < count; i += kLanesOf<Real>) {
    hwy::Prefetch(upcoming + count + i);
    const auto halves = Whole::load(turns + i) * splat<Real>(2);
    const auto shifted = halves + magic;
    const auto [sine, cosine] =
        sine_and_cosine((halves - (shifted - magic)) * splat<Real>(static_cast<Real>(kTwoPi / 2)));
    const auto sign = hn::ShiftLeft<8 * sizeof(Real) - 1>(hn::BitCast(kTagOf<Bits>, shifted));
    const auto radius = hn::Xor(Whole::load(radii + i), hn::BitCast(kTagOf<Real>, sign));
    Whole::store(radius * cosine, radii + i);
    Whole::store(radius * sine, turns + i);
  }
}

template <class Real>
HWY_INLINE void torch_values_as(bool is_normal, Stores stores, const std::uint32_t* HWY_RESTRICT words,
                                Index count, Real* HWY_RESTRICT out) {
  constexpr Index kEach = sizeof(Real) / 4;
  constexpr Index kHalf = kTorchBlock / 2;
  if (!is_normal) {
    for_output_vectors<Real>(count, stores, [&](Index i, auto at) HWY_ATTR {
      std::array<Real, kLanesOf<Real>> lanes;
#pragma GCC unroll 1
      for (Index k = 0; k < kLanesOf<Real>; ++k) lanes[k] = torch_uniform<Real>(words + kEach * (i + k));
      at.store(Whole::load(lanes.data()), out + i);
    });
    return;
  }
  HWY_ALIGN std::array<Real, kDrawBatch> radii;
  HWY_ALIGN std::array<Real, kDrawBatch> turns{};
  radii.fill(1);
  for (Index first = 0; first < count; first += 2 * kDrawBatch) {
    const Index pairs = std::min(kDrawBatch, (count - first) / 2);
    for (Index pair = 0; pair < pairs; pair += kHalf) {
      const std::uint32_t* block = words + kEach * (first + 2 * pair);
#pragma GCC unroll 1
      for (Index i = 0; i < kHalf; ++i) {
        radii[pair + i] = 1 - torch_uniform<Real>(block + kEach * i);
        turns[pair + i] = torch_uniform<Real>(block + kEach * (kHalf + i));
      }
    }
    box_muller(radii.data(), turns.data(), pairs, out + first);
    for (Index pair = 0; pair < pairs; pair += kHalf) {
      std::copy_n(&radii[pair], kHalf, out + first + 2 * pair);
      std::copy_n(&turns[pair], kHalf, out + first + 2 * pair + kHalf);
    }
  }
}

void torch_values_kernel(const DrawPlan& plan, const std::uint32_t* words, Index count, void* out) {
  const Stores stores = stores_for(plan.count * (plan.is_wide ? 8 : 4));
  plan.is_wide ? torch_values_as(plan.is_normal, stores, words, count, static_cast<double*>(out))
               : torch_values_as(plan.is_normal, stores, words, count, static_cast<float*>(out));
}

template <class Real>
HWY_INLINE void into_jax_normals(std::array<Real, kDrawBatch>& values, const Real* upcoming) {
  constexpr hn::ScalableTag<Real> kTag;
  constexpr Index kStep = hn::MaxLanes(kTag);
  const auto one = hn::Set(kTag, 1);
  HWY_ALIGN std::array<Real, kDrawBatch> ts;
  for (Real& value : values) value = jax_centred(value);
  for (Index i = 0; i < kDrawBatch; i += kStep) {
    const auto x = hn::LoadU(kTag, &values[i]);
    hwy::Prefetch(upcoming + i);
    hn::StoreU(hn::MulSub(minus_twice_log((one - x) * (one + x)), hn::Set(kTag, 0.125), one), kTag, &ts[i]);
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

using WordPair = std::array<VectorOf<std::uint32_t>, 2>;
using PairsInFlight = std::array<WordPair, kLanes >= 16 ? 8 : 4>;

template <int... Rotations>
HWY_INLINE void threefry_rounds(PairsInFlight& state) {
  const auto round = [&]<int Rotation>() HWY_ATTR {
#pragma GCC unroll 8
    for (auto& [a, b] : state) {
      a += b;
      b = hn::RotateRight<32 - Rotation>(b) ^ a;
    }
  };
  (round.template operator()<Rotations>(), ...);
}

// `jax_words` for a batch. Each round waits for the one before, so several vectors go through them together.
// A batch starts at a multiple of its length, so the counter's high word is the same throughout.
void threefry_batch(Index seed, Index first, std::uint32_t* first_words, std::uint32_t* second_words) {
  constexpr auto& kWords = kTagOf<std::uint32_t>;
  const std::array keys = {high_word(seed), low_word(seed),
                           high_word(seed) ^ low_word(seed) ^ std::uint32_t{SKEIN_KS_PARITY32}};
  PairsInFlight state;
  for (Index i = 0; i < kDrawBatch; i += std::ssize(state) * kLanes) {
    for (Index v = 0; v < std::ssize(state); ++v)
      state[v] = {hn::Set(kWords, high_word(first) + keys[0]),
                  hn::Iota(kWords, 0) + hn::Set(kWords, low_word(first + i + v * kLanes) + keys[1])};
#pragma GCC unroll 5
    for (std::uint32_t group = 1; group <= 5; ++group) {
      group % 2 == 1 ? threefry_rounds<13, 15, 26, 6>(state) : threefry_rounds<17, 29, 16, 24>(state);
      for (auto& [a, b] : state) {
        a += hn::Set(kWords, keys[group % 3]);
        b += hn::Set(kWords, keys[(group + 1) % 3] + group);
      }
    }
    for (Index v = 0; v < std::ssize(state); ++v) {
      Whole::store(state[v][0], first_words + i + v * kLanes);
      Whole::store(state[v][1], second_words + i + v * kLanes);
    }
  }
}

template <class Real>
HWY_INLINE void jax_values_as(const DrawPlan plan, Range elements, Real* out) {
  HWY_ALIGN std::array<Real, kDrawBatch> values;
  for (Index first = elements.start; first < elements.stop; first += kDrawBatch) {
    HWY_ALIGN std::array<std::array<std::uint32_t, kDrawBatch>, 2> words;
    threefry_batch(static_cast<Index>(plan.seed), first, words[0].data(), words[1].data());
    for (Index i = 0; i < kDrawBatch; ++i) values[i] = jax_uniform<Real>(words[0][i], words[1][i]);
    if (plan.is_normal) into_jax_normals(values, out + (first - elements.start));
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
    box_muller(pair, pair + kThreadsABlock, kThreadsABlock, pair);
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
    box_muller(radii.data(), turns.data(), count, values + 2 * count);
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
