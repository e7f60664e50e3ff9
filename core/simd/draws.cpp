#include "core/simd/draws.h"

#include <bit>
#include <cstring>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/draws.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

void draw_listed(Draw draw, const Stream& stream, const Index* numbers, Index count, float* out) {
  for (Index i = 0; i < count; ++i) {
    const Block block = stream_block(stream, numbers[i]);
    for (int slot = 0; slot < 4; slot += 2, out += 2) {
      if (draw == Draw::normal) {
        const auto pair = normal_pair_in<float>(block, slot);
        std::ranges::copy(std::array{pair[0], pair[1]}, out);
      } else {
        std::transform(block.v + slot, block.v + slot + 2, out,
                       draw == Draw::uniform ? uniform_float : uniform_half);
      }
    }
  }
}

void draw_consecutive(Draw draw, const Stream& stream, Index first, Index count, float* out) {
  for (Index number = first; number < first + count; ++number, out += 4)
    draw_listed(draw, stream, &number, 1, out);
}

void draw_double_blocks(const Stream& stream, Index first, Index step, Index count, double* out) {
  for (Index i = 0; i < count; ++i) {
    const Block block = stream_block(stream, first + i * step);
    for (int slot = 0; slot < 2; ++slot) out[2 * i + slot] = uniform_in<double>(block, slot);
  }
}

void stream_words_kernel(Stream stream, Index number, Index count, std::uint32_t* words) {
  for (Index i = 0; i < count; ++i, ++stream.counter2) {
    const Block block = stream_block(stream, number);
    for (int slot = 0; slot < 4; ++slot) words[slot * count + i] = block.v[slot];
  }
}

#else

constexpr hn::ScalableTag<std::uint64_t> kLongs;
constexpr hn::ScalableTag<std::uint32_t> kWords;
constexpr Index kBlocksPerVector = kLanes;
// As many as leave the state in registers.
constexpr int kInFlight = kLanes >= 16 ? 4 : 3;
using Longs = hn::Vec<decltype(kLongs)>;
using Words = hn::Vec<decltype(kWords)>;

// One block a lane.
struct Blocks {
  Words w0, w1, w2, w3;
};

HWY_INLINE Words upper_halves(Words words) {
  return hn::BitCast(kWords, hn::ShiftRight<32>(hn::BitCast(kLongs, words)));
}

// The upper 32 bits of each product.
HWY_INLINE Words high_product(Words words, Words factor) {
  return hn::OddEven(hn::BitCast(kWords, hn::MulEven(upper_halves(words), factor)),
                     upper_halves(hn::BitCast(kWords, hn::MulEven(words, factor))));
}

// Each round waits for a multiplication, so `InFlight` independent vectors go through the rounds together.
template <std::size_t InFlight>
HWY_INLINE void philox_rounds(const Stream& stream, std::array<Blocks, InFlight>& state) {
  const Words first = hn::Set(kWords, PHILOX_M4x32_0);
  const Words second = hn::Set(kWords, PHILOX_M4x32_1);
#pragma GCC unroll 10
  for (std::uint32_t round = 0; round < 10; ++round) {
    const Words key0 = hn::Set(kWords, stream.key0 + round * PHILOX_W32_0);
    const Words key1 = hn::Set(kWords, stream.key1 + round * PHILOX_W32_1);
#pragma GCC unroll 4
    for (Blocks& s : state) {
      s = {hn::Xor3(high_product(s.w2, second), s.w1, key0), s.w2 * second,
           hn::Xor3(high_product(s.w0, first), s.w3, key1), s.w0 * first};
    }
  }
}

template <int InFlight, class Numbers, class Emit>
HWY_INLINE void run_philox(const Stream& stream, Index at, Numbers&& numbers, Emit&& emit) {
  std::array<Blocks, InFlight> state;
#pragma GCC unroll 4
  for (int v = 0; v < InFlight; ++v) {
    const Words lower = hn::BitCast(kWords, numbers(at + v * kBlocksPerVector));
    const Words upper = hn::BitCast(kWords, numbers(at + v * kBlocksPerVector + kBlocksPerVector / 2));
    state[v] = {hn::ConcatEven(kWords, upper, lower), hn::ConcatOdd(kWords, upper, lower),
                hn::Set(kWords, stream.counter2), hn::Set(kWords, stream.counter3)};
  }
  philox_rounds(stream, state);
#pragma GCC unroll 4
  for (int v = 0; v < InFlight; ++v) emit(at + v * kBlocksPerVector, state[v]);
}

void stream_words_kernel(const Stream stream, Index number, Index count, std::uint32_t* words) {
  std::array<Blocks, 4> state;
  for (Index i = 0; i < count; i += std::ssize(state) * kLanes) {
    for (Index v = 0; v < std::ssize(state); ++v) {
      state[v] = {hn::Set(kWords, low_word(number)), hn::Set(kWords, high_word(number)),
                  hn::Iota(kWords, stream.counter2 + low_word(i + v * kLanes)),
                  hn::Set(kWords, stream.counter3)};
    }
    philox_rounds(stream, state);
    for (Index v = 0; v < std::ssize(state); ++v) {
      std::uint32_t* to = words + i + v * kLanes;
      hn::StoreU(state[v].w0, kWords, to);
      hn::StoreU(state[v].w1, kWords, to + count);
      hn::StoreU(state[v].w2, kWords, to + 2 * count);
      hn::StoreU(state[v].w3, kWords, to + 3 * count);
    }
  }
}

// `convert(blocks, to)` writes the values of one vector of blocks.
template <class Real, class Numbers, class Convert>
HWY_INLINE void fill_blocks(const Stream stream, Index count, Real* out, Numbers&& numbers,
                            Convert&& convert) {
  const auto emit = [&](Index at, const Blocks& blocks)
                        HWY_ATTR { convert(blocks, out + at * kPerBlock<Real>); };
  Index at = 0;
  for (; at + kInFlight * kBlocksPerVector <= count; at += kInFlight * kBlocksPerVector)
    run_philox<kInFlight>(stream, at, numbers, emit);
  for (; at + kBlocksPerVector <= count; at += kBlocksPerVector) run_philox<1>(stream, at, numbers, emit);
  if (at == count) return;
  std::array<Real, kBlocksPerVector * kPerBlock<Real> > last;
  run_philox<1>(stream, at, numbers,
                [&](Index, const Blocks& blocks) HWY_ATTR { convert(blocks, last.data()); });
  std::copy_n(last.data(), (count - at) * kPerBlock<Real>, out + at * kPerBlock<Real>);
}

template <int Bits>
HWY_INLINE Floats unit_floats(Words words) {
  const Words fraction = hn::ShiftLeft<23 - Bits>(words) & hn::Set(kWords, 0x7fffff);
  return hn::Or(hn::BitCast(kFloats, fraction), splat(1)) - splat(1);
}

template <int Bits>
HWY_INLINE void store_uniforms(const Blocks& blocks, float* to) {
  hn::StoreInterleaved4(unit_floats<Bits>(blocks.w0), unit_floats<Bits>(blocks.w1),
                        unit_floats<Bits>(blocks.w2), unit_floats<Bits>(blocks.w3), kFloats, to);
}

HWY_INLINE Floats polynomial(Floats x, std::initializer_list<float> terms) {
  Floats sum = splat(*terms.begin());
#pragma GCC unroll 8
  for (const float* term = terms.begin() + 1; term != terms.end(); ++term)
    sum = hn::MulAdd(sum, x, splat(*term));
  return sum;
}

// A word's uniform, times 2^23.
HWY_INLINE Floats uniform_steps(const float* words) {
  return hn::ConvertTo(kFloats, hn::BitCast(kInts, Whole::load(words)) & hn::Set(kInts, 0x7fffff));
}

// The series here are minimax fits, each within 6e-8.
HWY_INLINE Floats radius_of(Floats steps) {
  // The uniform is 2^power · (1 + f), with 1 + f within a factor of √2 of 1.
  const auto bits = hn::BitCast(kInts, hn::Max(steps, splat(0x1p23F * float{kLeastUniform})));
  const auto root_half = hn::BitCast(kInts, splat(std::numbers::sqrt2_v<float> / 2));
  const auto above = bits - (root_half + hn::Set(kInts, 23 << 23));
  const Floats power = hn::ConvertTo(kFloats, hn::ShiftRight<23>(above));
  const Floats f = hn::BitCast(kFloats, (above & hn::Set(kInts, 0x7fffff)) + root_half) - splat(1);
  const Floats series = polynomial(f, {-0.174696821F, 0.286150528F, -0.298359527F, 0.331410155F,
                                       -0.399241437F, 0.500035105F, -0.666679005F, 0.999999832F, -2});
  return hn::Sqrt(hn::MulAdd(series, f, power * splat(-2 * std::numbers::ln2_v<float>)));
}

HWY_INLINE std::array<Floats, 2> normal_pairs(Floats radius, Floats steps) {
  constexpr auto kTurn = static_cast<float>(kTwoPi);
  constexpr auto kTurnRest = static_cast<float>(kTwoPi - kTurn);
  // The scalar formula rounds the angle to float, and the result depends on that rounding.
  const Floats angle = hn::MulAdd(steps, splat(kTurn * 0x1p-23F), steps * splat(kTurnRest * 0x1p-23F));
  // Adding this leaves the nearest number of half turns in the low bits.
  const Floats magic = splat(0x1.8p23F);
  const Floats shifted = hn::MulAdd(steps, splat(0x1p-22F), magic);
  const Floats halves = shifted - magic;
  const Floats r =
      hn::NegMulAdd(halves, splat(kTurnRest / 2), hn::NegMulAdd(halves, splat(kTurn / 2), angle));
  const Floats r2 = r * r;
  const Floats sine =
      hn::MulAdd(polynomial(r2, {2.60001832e-6F, -1.98065988e-4F, 8.33301707e-3F, -0.166666571F}), r2 * r, r);
  const Floats cosine = polynomial(r2, {2.31940018e-5F, -1.38559113e-3F, 4.16639875e-2F, -0.499999322F, 1});
  const Floats signed_radius =
      hn::Xor(radius, hn::BitCast(kFloats, hn::ShiftLeft<31>(hn::BitCast(kWords, shifted))));
  return {signed_radius * sine, signed_radius * cosine};
}

// Three short loops over a batch, since one long chain of steps would leave the processor waiting.
template <class Numbers>
HWY_INLINE void draw_normals(const Stream& stream, Index count, float* out, Numbers&& numbers) {
  constexpr Index kBatchBlocks = 192;
  HWY_ALIGN std::array<float, 4 * kBatchBlocks> batch;
  for (Index done = 0; done < count; done += kBatchBlocks) {
    const Index blocks = std::min(kBatchBlocks, count - done);
    const Index rounded = ceil_div(blocks, kBlocksPerVector) * kBlocksPerVector;
    fill_blocks(
        stream, rounded, batch.data(), [&](Index at) HWY_ATTR { return numbers(done + at); },
        [](const Blocks& b, float* to) HWY_ATTR {
          Whole::store(hn::BitCast(kFloats, b.w0), to);
          Whole::store(hn::BitCast(kFloats, b.w1), to + kLanes);
          Whole::store(hn::BitCast(kFloats, b.w2), to + 2 * kLanes);
          Whole::store(hn::BitCast(kFloats, b.w3), to + 3 * kLanes);
        });
    for (Index i = 0; i < 4 * rounded; i += 4 * kLanes) {
      for (float* words : {&batch[i], &batch[i + 2 * kLanes]})
        Whole::store(radius_of(uniform_steps(words)), words);
    }
    for (Index i = 0; i < 4 * blocks; i += 4 * kLanes) {
      const auto pairs = [&](Index at) HWY_ATTR {
        return normal_pairs(Whole::load(&batch[at]), uniform_steps(&batch[at + kLanes]));
      };
      const std::array<Floats, 2> first = pairs(i);
      const std::array<Floats, 2> second = pairs(i + 2 * kLanes);
      float* to = out + 4 * done + i;
      const bool whole = i + 4 * kLanes <= 4 * blocks;
      hn::StoreInterleaved4(first[0], first[1], second[0], second[1], kFloats, whole ? to : &batch[i]);
      if (!whole) std::copy_n(&batch[i], 4 * blocks - i, to);
    }
  }
}

template <class Numbers>
HWY_INLINE void draw_numbered(Draw draw, const Stream& stream, Index count, float* out, Numbers&& numbers) {
  if (draw == Draw::normal) {
    draw_normals(stream, count, out, numbers);
  } else if (draw == Draw::uniform) {
    fill_blocks(stream, count, out, numbers,
                [](const Blocks& b, float* to) HWY_ATTR { store_uniforms<23>(b, to); });
  } else {
    fill_blocks(stream, count, out, numbers,
                [](const Blocks& b, float* to) HWY_ATTR { store_uniforms<10>(b, to); });
  }
}

HWY_INLINE auto counting_from(Index first) {
  return [start = hn::Iota(kLongs, first)](Index at) HWY_ATTR { return start + hn::Set(kLongs, at); };
}

// `numbers` must be readable up to a whole vector.
void draw_listed(Draw draw, const Stream& stream, const Index* numbers, Index count, float* out) {
  draw_numbered(draw, stream, count, out, [numbers](Index at) HWY_ATTR {
    return hn::LoadU(kLongs, reinterpret_cast<const std::uint64_t*>(numbers + at));
  });
}

void draw_consecutive(Draw draw, const Stream& stream, Index first, Index count, float* out) {
  draw_numbered(draw, stream, count, out, counting_from(first));
}

void draw_double_blocks(const Stream& stream, Index first, Index step, Index count, double* out) {
  std::array<std::uint64_t, kLanes / 2> steps;
  for (Index i = 0; i < std::ssize(steps); ++i) steps[i] = first + i * step;
  const auto numbers = [&](Index at)
                           HWY_ATTR { return hn::LoadU(kLongs, steps.data()) + hn::Set(kLongs, at * step); };
  fill_blocks(stream, count, out, numbers, [](const Blocks& b, double* to) HWY_ATTR {
    HWY_ALIGN std::array<std::uint32_t, 4 * kLanes> words;
    hn::StoreInterleaved4(b.w1, b.w0, b.w3, b.w2, kWords, words.data());
    for (Index i = 0; i < 4 * kLanes; i += kLanes) {
      const Longs fraction =
          hn::BitCast(kLongs, hn::Load(kWords, &words[i])) & hn::Set(kLongs, (1ULL << 52) - 1);
      hn::StoreU(hn::Or(hn::BitCast(kDoubles, fraction), hn::Set(kDoubles, 1)) - hn::Set(kDoubles, 1),
                 kDoubles, to + i / 2);
    }
  });
}

#endif

constexpr float kSurelyInside = kTruncationBound - kTruncationDoubt;
constexpr float kSurelyOutside = kTruncationBound + kTruncationDoubt;

// Lists the groups that may drop a value, and gives their count.
Index find_short_groups(const float* values, Index groups, Index* found) {
  Index count = 0;
  for (Index first = 0; first < groups; first += 16) {
    std::uint64_t outside = 0;
    const auto mark = [&](Index i, auto at) HWY_ATTR {
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(kFloats, hn::Abs(at.load(values + 4 * first + i)) >= splat(kSurelyInside),
                        bits.data());
      outside |= static_cast<std::uint64_t>(bits[0] | bits[1] << 8) << i;
    };
    first + 16 <= groups ? for_vectors(64, mark) : for_vectors(4 * (groups - first), mark);
    outside |= outside >> 1;
    outside = (outside | outside >> 2) & 0x1111111111111111;
    // Six at a time whether there are as many or not, since their number cannot be predicted.
    const Index stop = count + std::popcount(outside);
    do {
#pragma GCC unroll 6
      for (int k = 0; k < 6; ++k, outside &= outside - 1)
        found[count++] = first + std::countr_zero(outside) / 4;
    } while (count < stop);
    count = stop;
  }
  return count;
}

// Completes a group from its first two blocks; false when that takes the scalar formula.
HWY_INLINE bool complete_group(float* group, const float* second_block) {
#if HWY_MAX_BYTES >= 32
  const hn::FixedTag<float, 8> both;
  const hn::FixedTag<float, 4> one;
  const auto values = hn::Combine(both, hn::LoadU(one, second_block), hn::LoadU(one, group));
  const auto is_kept = hn::Abs(values) < hn::Set(both, kSurelyInside);
  hn::StoreU(hn::LowerHalf(one, hn::Compress(values, is_kept)), one, group);
  const std::size_t count = hn::CountTrue(both, is_kept);
  return count >= 4 && hn::CountTrue(both, hn::Abs(values) < hn::Set(both, kSurelyOutside)) == count;
#else
  std::array<float, 8> values;
  std::copy_n(second_block, 4, std::copy_n(group, 4, values.begin()));
  const auto below = [](float bound) { return [=](float value) { return std::abs(value) < bound; }; };
  std::array<float, 8> kept{};
  const Index count =
      std::copy_if(values.begin(), values.end(), kept.begin(), below(kSurelyInside)) - kept.begin();
  std::copy_n(kept.begin(), 4, group);
  return count >= 4 && std::ranges::count_if(values, below(kSurelyOutside)) == count;
#endif
}

void truncated_groups_kernel(const Stream& stream, Index first_group, Index count, float* out) {
  constexpr Index kGroupsPerBatch = 1024;
  HWY_ALIGN std::array<Index, kGroupsPerBatch + 16> numbers{};
  std::array<Index, kGroupsPerBatch + 6> short_groups;
  std::array<float, 4 * kGroupsPerBatch> second_blocks;
  for (Index first = first_group; first < first_group + count;
       first += kGroupsPerBatch, out += 4 * kGroupsPerBatch) {
    const Index groups = std::min(kGroupsPerBatch, first_group + count - first);
    for (Index i = 0; i < groups; ++i) numbers[i] = (first + i) * kBlocksPerGroup<float>;
    draw_listed(Draw::normal, stream, numbers.data(), groups, out);
    const Index found = find_short_groups(out, groups, short_groups.data());
    for (Index i = 0; i < found; ++i) numbers[i] = (first + short_groups[i]) * kBlocksPerGroup<float> + 1;
    draw_listed(Draw::normal, stream, numbers.data(), ceil_div(found, 64) * 64, second_blocks.data());
    for (Index i = 0; i < found; ++i) {
      float* values = out + 4 * short_groups[i];
      if (!complete_group(values, &second_blocks[4 * i]))
        truncated_group(stream, first + short_groups[i], values);
    }
  }
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(truncated_groups_kernel);
HWY_EXPORT(stream_words_kernel);
HWY_EXPORT(draw_consecutive);
HWY_EXPORT(draw_double_blocks);

namespace {

// Serves a range of elements from `draw_blocks(first block, count, out)`.
template <class Real, class DrawBlocks>
void draw_elements(Index first, Index count, Real* out, DrawBlocks draw_blocks) {
  constexpr Index kPer = kPerBlock<Real>;
  while (count > 0) {
    Index taken = count - count % kPer;
    if (first % kPer == 0 && taken > 0) {
      draw_blocks(first / kPer, taken / kPer, out);
    } else {
      std::array<Real, 256> spare;
      taken = std::min(count, std::ssize(spare) - first % kPer);
      draw_blocks(first / kPer, ceil_div(first % kPer + taken, kPer), spare.data());
      std::copy_n(spare.data() + first % kPer, taken, out);
    }
    first += taken;
    count -= taken;
    out += taken;
  }
}

}  // namespace

void draw_floats(Draw draw, const Stream& stream, Index first, Index count, float* out) {
  draw_elements(first, count, out, [&](Index block, Index blocks, float* to) {
    HWY_DYNAMIC_DISPATCH(draw_consecutive)(draw, stream, block, blocks, to);
  });
}

void draw_uniform_doubles(const Stream& stream, Index first, Index count, double* out) {
  draw_elements(first, count, out, [&](Index block, Index blocks, double* to) {
    HWY_DYNAMIC_DISPATCH(draw_double_blocks)(stream, block, 1, blocks, to);
  });
}

void draw_spaced_doubles(const Stream& stream, Index first_block, Index step, Index count, double* out) {
  HWY_DYNAMIC_DISPATCH(draw_double_blocks)(stream, first_block, step, count, out);
}

void words_of_streams(const Stream& first, Index number, Index count, std::uint32_t* words) {
  HWY_DYNAMIC_DISPATCH(stream_words_kernel)(first, number, count, words);
}

void draw_truncated_groups(const Stream& stream, Index first_group, Index count, float* out) {
  HWY_DYNAMIC_DISPATCH(truncated_groups_kernel)(stream, first_group, count, out);
}

}  // namespace fovea::simd
#endif
