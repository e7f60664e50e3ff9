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

void draw_double_blocks(const Stream& stream, Index first, Index count, double* out) {
  for (Index i = 0; i < count; ++i) {
    const Block block = stream_block(stream, first + i);
    for (int slot = 0; slot < 2; ++slot) out[2 * i + slot] = uniform_in<double>(block, slot);
  }
}

#else

constexpr hn::ScalableTag<std::uint64_t> kLongs;
constexpr hn::ScalableTag<std::uint32_t> kWords;
constexpr Index kBlocksPerVector = kLanes / 2;
using Longs = hn::Vec<decltype(kLongs)>;
using Words = hn::Vec<decltype(kWords)>;

// One block a 64-bit lane, each word in the lower half. The upper halves hold rubbish, which MulEven ignores.
struct Blocks {
  Longs w0, w1, w2, w3;
};

HWY_INLINE Longs times(Longs word, std::uint32_t factor) {
  return hn::MulEven(hn::BitCast(kWords, word), hn::Set(kWords, factor));
}

HWY_INLINE Words side_by_side(Longs lower, Longs upper) {
  return hn::OddEven(hn::BitCast(kWords, hn::ShiftLeft<32>(upper)), hn::BitCast(kWords, lower));
}

// Each round waits for a multiplication, so `InFlight` independent vectors go through the rounds together.
template <int InFlight, class Numbers, class Emit>
HWY_INLINE void run_philox(const Stream& stream, Index at, Numbers&& numbers, Emit&& emit) {
  std::array<Blocks, InFlight> state;
#pragma GCC unroll 4
  for (int v = 0; v < InFlight; ++v) {
    const Longs number = numbers(at + v * kBlocksPerVector);
    state[v] = {number, hn::ShiftRight<32>(number), hn::Set(kLongs, stream.counter2),
                hn::Set(kLongs, stream.counter3)};
  }
#pragma GCC unroll 10
  for (std::uint32_t round = 0; round < 10; ++round) {
    const Longs key0 = hn::BitCast(kLongs, hn::Set(kWords, stream.key0 + round * PHILOX_W32_0));
    const Longs key1 = hn::BitCast(kLongs, hn::Set(kWords, stream.key1 + round * PHILOX_W32_1));
#pragma GCC unroll 4
    for (Blocks& s : state) {
      const Longs first = times(s.w0, PHILOX_M4x32_0);
      const Longs second = times(s.w2, PHILOX_M4x32_1);
      s = {hn::Xor3(hn::ShiftRight<32>(second), s.w1, key0), second,
           hn::Xor3(hn::ShiftRight<32>(first), s.w3, key1), first};
    }
  }
#pragma GCC unroll 4
  for (int v = 0; v < InFlight; ++v) emit(at + v * kBlocksPerVector, state[v]);
}

// `convert(blocks, to)` writes the values of one vector of blocks.
template <class Real, class Numbers, class Convert>
HWY_INLINE void fill_blocks(const Stream stream, Index count, Real* out, Numbers&& numbers,
                            Convert&& convert) {
  const auto emit = [&](Index at, const Blocks& blocks)
                        HWY_ATTR { convert(blocks, out + at * kPerBlock<Real>); };
  Index at = 0;
  for (; at + 4 * kBlocksPerVector <= count; at += 4 * kBlocksPerVector)
    run_philox<4>(stream, at, numbers, emit);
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
  hn::StoreInterleaved2(unit_floats<Bits>(side_by_side(blocks.w0, blocks.w2)),
                        unit_floats<Bits>(side_by_side(blocks.w1, blocks.w3)), kFloats, to);
}

HWY_INLINE void store_normals(const Blocks& blocks, float* to) {
  constexpr auto kTurn = static_cast<float>(kTwoPi);
  constexpr auto kTurnRest = static_cast<float>(kTwoPi - kTurn);
  const Floats a = hn::Max(unit_floats<23>(side_by_side(blocks.w0, blocks.w2)), splat(float{kLeastUniform}));
  const Floats b = unit_floats<23>(side_by_side(blocks.w1, blocks.w3));
  const Floats radius = hn::Sqrt(splat(-2) * hn::Log(kFloats, a));

  // The scalar formula rounds the angle to float, and the result depends on that rounding.
  const Floats angle = hn::MulAdd(b, splat(kTurn), b * splat(kTurnRest));
  const auto quadrant = hn::NearestInt(b * splat(4));
  const Floats turns = hn::ConvertTo(kFloats, quadrant);
  const Floats r = hn::NegMulAdd(turns, splat(kTurnRest / 4), hn::NegMulAdd(turns, splat(kTurn / 4), angle));

  // Taylor series: within a quarter turn the first term left out is below 3e-8.
  const Floats r2 = r * r;
  Floats odd = splat(1.0F / 362880);
  for (const float term : {-1.0F / 5040, 1.0F / 120, -1.0F / 6}) odd = hn::MulAdd(odd, r2, splat(term));
  Floats cosine = splat(1.0F / 40320);
  for (const float term : {-1.0F / 720, 1.0F / 24, -0.5F, 1.0F}) cosine = hn::MulAdd(cosine, r2, splat(term));
  const Floats sine = hn::MulAdd(odd * r2, r, r);

  const auto one = hn::Set(kInts, 1);
  const FloatMask swapped = hn::RebindMask(kFloats, hn::TestBit(quadrant, one));
  const auto signed_radius = [&](auto half_turns) HWY_ATTR {
    return hn::Xor(radius,
                   hn::And(hn::BitCast(kFloats, hn::ShiftLeft<30>(half_turns)), hn::SignBit(kFloats)));
  };
  hn::StoreInterleaved2(signed_radius(quadrant) * hn::IfThenElse(swapped, cosine, sine),
                        signed_radius(quadrant + one) * hn::IfThenElse(swapped, sine, cosine), kFloats, to);
}

template <class Numbers>
HWY_INLINE void draw_numbered(Draw draw, const Stream& stream, Index count, float* out, Numbers&& numbers) {
  if (draw == Draw::normal) {
    fill_blocks(stream, count, out, numbers,
                [](const Blocks& b, float* to) HWY_ATTR { store_normals(b, to); });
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

void draw_double_blocks(const Stream& stream, Index first, Index count, double* out) {
  const auto unit = [](Longs upper, Longs lower) HWY_ATTR {
    const Longs fraction =
        hn::BitCast(kLongs, side_by_side(lower, upper)) & hn::Set(kLongs, (1ULL << 52) - 1);
    return hn::Or(hn::BitCast(kDoubles, fraction), hn::Set(kDoubles, 1)) - hn::Set(kDoubles, 1);
  };
  fill_blocks(stream, count, out, counting_from(first), [&](const Blocks& b, double* to) HWY_ATTR {
    hn::StoreInterleaved2(unit(b.w0, b.w1), unit(b.w2, b.w3), kDoubles, to);
  });
}

#endif

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(draw_listed);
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

constexpr Index kGroupsPerBatch = 256;
constexpr float kSurelyInside = kTruncationBound - kTruncationDoubt;
constexpr float kSurelyOutside = kTruncationBound + kTruncationDoubt;

bool surely_keeps_all(const float* group) {
  return std::max({std::abs(group[0]), std::abs(group[1]), std::abs(group[2]), std::abs(group[3])}) <
         kSurelyInside;
}

// Completes a group from its first two blocks; false when that takes the scalar formula.
bool complete_group(float* group, const float* second_block) {
  std::array<float, 8> kept;
  int count = 0;
  int doubtful = 0;
  for (int i = 0; i < 8; ++i) {
    const float value = i < 4 ? group[i] : second_block[i - 4];
    kept[count] = value;
    count += std::abs(value) < kSurelyInside ? 1 : 0;
    doubtful += std::abs(value) < kSurelyOutside ? 1 : 0;
  }
  std::copy_n(kept.data(), 4, group);
  return count >= 4 && doubtful == count;
}

}  // namespace

void draw_floats(Draw draw, const Stream& stream, Index first, Index count, float* out) {
  draw_elements(first, count, out, [&](Index block, Index blocks, float* to) {
    HWY_DYNAMIC_DISPATCH(draw_consecutive)(draw, stream, block, blocks, to);
  });
}

void draw_uniform_doubles(const Stream& stream, Index first, Index count, double* out) {
  draw_elements(first, count, out, [&](Index block, Index blocks, double* to) {
    HWY_DYNAMIC_DISPATCH(draw_double_blocks)(stream, block, blocks, to);
  });
}

void draw_truncated_groups(const Stream& stream, Index first_group, Index count, float* out) {
  std::array<Index, kGroupsPerBatch> numbers{};
  std::array<float, 4 * kGroupsPerBatch> second_blocks;
  for (Index done = 0; done < count; done += kGroupsPerBatch) {
    const Index groups = std::min(kGroupsPerBatch, count - done);
    for (Index i = 0; i < groups; ++i) numbers[i] = (first_group + done + i) * kBlocksPerGroup<float>;
    HWY_DYNAMIC_DISPATCH(draw_listed)(Draw::normal, stream, numbers.data(), groups, out + 4 * done);

    Index short_groups = 0;
    for (Index i = 0; i < groups; ++i) {
      numbers[short_groups] = numbers[i] + 1;
      short_groups += surely_keeps_all(out + 4 * (done + i)) ? 0 : 1;
    }
    HWY_DYNAMIC_DISPATCH(draw_listed)
    (Draw::normal, stream, numbers.data(), short_groups, second_blocks.data());
    for (Index i = 0; i < short_groups; ++i) {
      const Index group = numbers[i] / kBlocksPerGroup<float>;
      float* values = out + 4 * (group - first_group);
      if (!complete_group(values, &second_blocks[4 * i])) truncated_group(stream, group, values);
    }
  }
}

}  // namespace fovea::simd
#endif
