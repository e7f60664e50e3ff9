#include "core/simd/draws.h"

#include <bit>
#include <cstring>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/draws.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/normals-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

constexpr float kSurelyInside = kTruncationBound - kTruncationDoubt;
constexpr float kSurelyOutside = kTruncationBound + kTruncationDoubt;

#if HWY_TARGET == HWY_SCALAR

void draw_consecutive(Draw draw, const Stream& stream, Index first, Index count, float* out) {
  for (Index i = 0; i < count; ++i) {
    const Block block = stream_block(stream, first + i);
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

void draw_listed_normals(const Stream& stream, const Index* numbers, Index count, float* out) {
  for (Index i = 0; i < count; ++i) draw_consecutive(Draw::normal, stream, numbers[i], 1, out + 4 * i);
}

Index draw_first_blocks(const Stream& stream, Index first_group, Index groups, float* out,
                        std::int32_t* found) {
  Index count = 0;
  for (std::int32_t i = 0; i < groups; ++i, out += 4) {
    draw_consecutive(Draw::normal, stream, (first_group + i) * kBlocksPerGroup<float>, 1, out);
    if (std::any_of(out, out + 4, [](float value) { return std::abs(value) >= kSurelyInside; }))
      found[count++] = i;
  }
  return count;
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
constexpr int kInFlight = kLanes >= 16 ? 3 : 2;
using Longs = hn::Vec<decltype(kLongs)>;
using Words = hn::Vec<decltype(kWords)>;

// One block a lane.
struct Blocks {
  Words w0, w1, w2, w3;
};

// Half as many, with each word in the low half of a wide lane, where a multiplication takes it from.
struct WideBlocks {
  Longs w0, w1, w2, w3;
};

HWY_INLINE Blocks joined(const WideBlocks& lower, const WideBlocks& upper) {
  const auto words = [](Longs first, Longs second) HWY_ATTR {
    return hn::ConcatEven(kWords, hn::BitCast(kWords, second), hn::BitCast(kWords, first));
  };
  return {words(lower.w0, upper.w0), words(lower.w1, upper.w1), words(lower.w2, upper.w2),
          words(lower.w3, upper.w3)};
}

// Each round waits for a multiplication, so independent vectors go through the rounds together.
template <std::size_t Count>
HWY_INLINE void philox_rounds(const Stream& stream, std::array<WideBlocks, Count>& state) {
  const auto times = [](Longs words, std::uint32_t factor) HWY_ATTR {
    return hn::MulEven(hn::BitCast(kWords, words), hn::Set(kWords, factor));
  };
#pragma GCC unroll 10
  for (std::uint32_t round = 0; round < 10; ++round) {
    const Longs key0 = hn::BitCast(kLongs, hn::Set(kWords, stream.key0 + round * PHILOX_W32_0));
    const Longs key1 = hn::BitCast(kLongs, hn::Set(kWords, stream.key1 + round * PHILOX_W32_1));
#pragma GCC unroll 6
    for (WideBlocks& s : state) {
      const Longs first = times(s.w0, PHILOX_M4x32_0);
      const Longs second = times(s.w2, PHILOX_M4x32_1);
      s = {hn::Xor3(hn::ShiftRight<32>(second), s.w1, key0), second,
           hn::Xor3(hn::ShiftRight<32>(first), s.w3, key1), first};
    }
  }
}

template <int InFlight, class Numbers, class Emit>
HWY_INLINE void run_philox(const Stream& stream, Index at, Numbers&& numbers, Emit&& emit) {
  std::array<WideBlocks, 2 * InFlight> state;
#pragma GCC unroll 6
  for (int v = 0; v < 2 * InFlight; ++v) {
    const Longs number = numbers(at + v * kBlocksPerVector / 2);
    state[v] = {number, hn::ShiftRight<32>(number), hn::Set(kLongs, stream.counter2),
                hn::Set(kLongs, stream.counter3)};
  }
  philox_rounds(stream, state);
#pragma GCC unroll 3
  for (int v = 0; v < InFlight; ++v) emit(at + v * kBlocksPerVector, state[2 * v], state[2 * v + 1]);
}

void stream_words_kernel(const Stream stream, Index number, Index count, std::uint32_t* words) {
  std::array<WideBlocks, 4> state;
  for (Index i = 0; i < count; i += 2 * kLanes) {
    for (Index v = 0; v < 4; ++v) {
      state[v] = {hn::Set(kLongs, low_word(number)), hn::Set(kLongs, high_word(number)),
                  hn::Iota(kLongs, stream.counter2 + i + v * kLanes / 2), hn::Set(kLongs, stream.counter3)};
    }
    philox_rounds(stream, state);
    for (Index v = 0; v < 2; ++v) {
      const Blocks blocks = joined(state[2 * v], state[2 * v + 1]);
      std::uint32_t* to = words + i + v * kLanes;
      hn::StoreU(blocks.w0, kWords, to);
      hn::StoreU(blocks.w1, kWords, to + count);
      hn::StoreU(blocks.w2, kWords, to + 2 * count);
      hn::StoreU(blocks.w3, kWords, to + 3 * count);
    }
  }
}

// `convert(lower, upper, to)` writes the values of one vector of blocks.
template <class Real, class Numbers, class Convert>
HWY_INLINE void fill_blocks(const Stream stream, Index count, Real* out, Numbers&& numbers,
                            Convert&& convert) {
  const auto emit = [&](Index at, const WideBlocks& lower, const WideBlocks& upper)
                        HWY_ATTR { convert(lower, upper, out + at * kPerBlock<Real>); };
  Index at = 0;
  for (; at + kInFlight * kBlocksPerVector <= count; at += kInFlight * kBlocksPerVector)
    run_philox<kInFlight>(stream, at, numbers, emit);
  for (; at + kBlocksPerVector <= count; at += kBlocksPerVector) run_philox<1>(stream, at, numbers, emit);
  if (at == count) return;
  HWY_ALIGN std::array<Real, kBlocksPerVector * kPerBlock<Real> > last;
  run_philox<1>(stream, at, numbers, [&](Index, const WideBlocks& lower, const WideBlocks& upper) HWY_ATTR {
    convert(lower, upper, last.data());
  });
  std::copy_n(last.data(), (count - at) * kPerBlock<Real>, out + at * kPerBlock<Real>);
}

HWY_INLINE Longs paired(Longs low, Longs high) {
  return hn::BitCast(kLongs,
                     hn::OddEven(hn::BitCast(kWords, hn::ShiftLeft<32>(high)), hn::BitCast(kWords, low)));
}

// For values that keep their blocks' order. `halves(blocks)` gives the two halves of each, and `put(vector,
// to)` writes whole ones. The blocks go into the lanes in the order that interleaving undoes.
template <class Real, class Numbers, class Halves, class Put>
HWY_INLINE void fill_in_order(const Stream& stream, Index count, Real* out, Numbers&& numbers, Halves halves,
                              Put put) {
  std::array<std::int64_t, kLanes / 2> order;
  for (Index i = 0; i < kLanes / 2; ++i) order[i] = i / 2 + i % 2 * kLanes / 4;
  const auto dealt = hn::SetTableIndices(kLongs, order.data());
  const auto convert = [&](const WideBlocks& blocks, Real* to) HWY_ATTR {
    const auto [first, second] = halves(blocks);
    put(hn::InterleaveLower(kLongs, first, second), to);
    put(hn::InterleaveUpper(kLongs, first, second), to + kLanesOf<Real>);
  };
  fill_blocks(
      stream, count, out, [&](Index at) HWY_ATTR { return hn::TableLookupLanes(numbers(at), dealt); },
      [&](const WideBlocks& lower, const WideBlocks& upper, Real* to) HWY_ATTR {
        convert(lower, to);
        convert(upper, to + 2 * kLanesOf<Real>);
      });
}

template <int Bits, class Numbers>
HWY_INLINE void draw_uniforms(const Stream& stream, Index count, float* out, Numbers&& numbers) {
  fill_in_order(
      stream, count, out, numbers,
      [](const WideBlocks& b) HWY_ATTR {
        return std::array{paired(b.w0, b.w1), paired(b.w2, b.w3)};
      },
      [](Longs words, float* to) HWY_ATTR {
        const Words bits =
            hn::OrAnd(hn::BitCast(kWords, splat(1)), hn::ShiftLeft<23 - Bits>(hn::BitCast(kWords, words)),
                      hn::Set(kWords, 0x7fffff));
        Whole::store(hn::BitCast(kFloats, bits) - splat(1), to);
      });
}

// A word's uniform, times 2^23.
HWY_INLINE Floats uniform_steps(const float* words) {
  return hn::ConvertTo(kFloats, hn::BitCast(kInts, Whole::load(words)) & hn::Set(kInts, 0x7fffff));
}

HWY_INLINE Floats radius_of(Floats steps) {
  return hn::Sqrt(minus_twice_log<23>(hn::Max(steps, splat(0x1p23F * float{kLeastUniform}))));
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
  const auto [sine, cosine] = sine_and_cosine(r);
  const Floats signed_radius =
      hn::Xor(radius, hn::BitCast(kFloats, hn::ShiftLeft<31>(hn::BitCast(kWords, shifted))));
  return {signed_radius * sine, signed_radius * cosine};
}

// Three short loops over a batch, since one long chain of steps would leave the processor waiting.
// `see(block, largest)` gets the largest magnitude in each block of a vector.
template <class Numbers, class See = std::nullptr_t>
HWY_INLINE void draw_normals(const Stream& stream, Index count, float* out, Numbers&& numbers,
                             See see = nullptr) {
  constexpr Index kBatchBlocks = 192;
  HWY_ALIGN std::array<float, 4 * kBatchBlocks> batch;
  for (Index done = 0; done < count; done += kBatchBlocks) {
    const Index blocks = std::min(kBatchBlocks, count - done);
    const Index rounded = ceil_div(blocks, kBlocksPerVector) * kBlocksPerVector;
    fill_blocks(
        stream, rounded, batch.data(), [&](Index at) HWY_ATTR { return numbers(done + at); },
        [](const WideBlocks& lower, const WideBlocks& upper, float* to) HWY_ATTR {
          const Blocks b = joined(lower, upper);
          Whole::store(hn::BitCast(kFloats, b.w0), to);
          Whole::store(hn::BitCast(kFloats, b.w1), to + kLanes);
          Whole::store(hn::BitCast(kFloats, b.w2), to + 2 * kLanes);
          Whole::store(hn::BitCast(kFloats, b.w3), to + 3 * kLanes);
        });
    for (Index i = 0; i < 4 * rounded; i += 4 * kLanes) {
      // The roots leave memory idle, so the lines to be written are fetched meanwhile.
      for (Index line = 0; line < 4 * kLanes; line += kLineFloats) hwy::Prefetch(out + 4 * done + i + line);
      for (float* words : {&batch[i], &batch[i + 2 * kLanes]})
        Whole::store(radius_of(uniform_steps(words)), words);
    }
    for (Index i = 0; i < 4 * blocks; i += 4 * kLanes) {
      const auto pairs = [&](Index at) HWY_ATTR {
        return normal_pairs(Whole::load(&batch[at]), uniform_steps(&batch[at + kLanes]));
      };
      const std::array<Floats, 2> first = pairs(i);
      const std::array<Floats, 2> second = pairs(i + 2 * kLanes);
      if constexpr (!std::is_null_pointer_v<See>)
        see(done + i / 4, hn::Max(hn::Max(hn::Abs(first[0]), hn::Abs(first[1])),
                                  hn::Max(hn::Abs(second[0]), hn::Abs(second[1]))));
      float* to = out + 4 * done + i;
      const bool whole = i + 4 * kLanes <= 4 * blocks;
      hn::StoreInterleaved4(first[0], first[1], second[0], second[1], kFloats, whole ? to : &batch[i]);
      if (!whole) std::copy_n(&batch[i], 4 * blocks - i, to);
    }
  }
}

HWY_INLINE auto counting_from(Index first) {
  return [start = hn::Iota(kLongs, first)](Index at) HWY_ATTR { return start + hn::Set(kLongs, at); };
}

// `numbers` must be readable up to a whole vector.
void draw_listed_normals(const Stream& stream, const Index* numbers, Index count, float* out) {
  draw_normals(stream, count, out, [numbers](Index at) HWY_ATTR {
    return hn::LoadU(kLongs, reinterpret_cast<const std::uint64_t*>(numbers + at));
  });
}

void draw_consecutive(Draw draw, const Stream& stream, Index first, Index count, float* out) {
  if (draw == Draw::normal) return draw_normals(stream, count, out, counting_from(first));
  if (draw == Draw::uniform_half) return draw_uniforms<10>(stream, count, out, counting_from(first));
  draw_uniforms<23>(stream, count, out, counting_from(first));
}

void draw_double_blocks(const Stream& stream, Index first, Index step, Index count, double* out) {
  std::array<std::uint64_t, kLanes / 2> steps;
  for (Index i = 0; i < std::ssize(steps); ++i) steps[i] = first + i * step;
  const auto numbers = [&](Index at)
                           HWY_ATTR { return hn::LoadU(kLongs, steps.data()) + hn::Set(kLongs, at * step); };
  fill_in_order(
      stream, count, out, numbers,
      [](const WideBlocks& b) HWY_ATTR {
        return std::array{paired(b.w1, b.w0), paired(b.w3, b.w2)};
      },
      [](Longs words, double* to) HWY_ATTR {
        const Longs bits =
            hn::OrAnd(hn::BitCast(kLongs, splat<double>(1)), words, hn::Set(kLongs, (1ULL << 52) - 1));
        Whole::store(hn::BitCast(kDoubles, bits) - splat<double>(1), to);
      });
}

// Draws the first block of each group. Lists those that may drop a value, and gives their count.
Index draw_first_blocks(const Stream& stream, Index first_group, Index groups, float* out,
                        std::int32_t* found) {
  constexpr int kGroupBits = std::countr_zero<std::uint64_t>(kBlocksPerGroup<float>);
  Index count = 0;
  draw_normals(
      stream, groups, out,
      [counted = counting_from(first_group)](Index at)
          HWY_ATTR { return hn::ShiftLeft<kGroupBits>(counted(at)); },
      [&](Index at, Floats largest) HWY_ATTR {
        const auto is_short =
            hn::And(hn::RebindMask(kInts, largest >= splat(kSurelyInside)), hn::FirstN(kInts, groups - at));
        // Compressing in a register and storing all of it is far quicker on some processors.
        hn::StoreU(hn::Compress(hn::Iota(kInts, 0) + hn::Set(kInts, static_cast<std::int32_t>(at)), is_short),
                   kInts, found + count);
        count += static_cast<Index>(hn::CountTrue(kInts, is_short));
      });
  return count;
}

#endif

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
  std::array<std::int32_t, kGroupsPerBatch + 16> short_groups;
  std::array<float, 4 * kGroupsPerBatch> second_blocks;
  for (Index first = first_group; first < first_group + count;
       first += kGroupsPerBatch, out += 4 * kGroupsPerBatch) {
    const Index groups = std::min(kGroupsPerBatch, first_group + count - first);
    const Index found = draw_first_blocks(stream, first, groups, out, short_groups.data());
    for (Index i = 0; i < found; ++i) numbers[i] = (first + short_groups[i]) * kBlocksPerGroup<float> + 1;
    draw_listed_normals(stream, numbers.data(), ceil_div(found, 16) * 16, second_blocks.data());
    for (Index i = 0; i < found; ++i) {
      float* values = out + Index{4} * short_groups[i];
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
    HWY_DYNAMIC_DISPATCH(draw_consecutive)
    (draw, stream, block, blocks, to);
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
