// The pass along each row, in any of its ways. Highway includes this once for each instruction set.
#if defined(FOVEA_SAMPLING_ACROSS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FOVEA_SAMPLING_ACROSS_INL
#undef FOVEA_SAMPLING_ACROSS_INL
#else
#define FOVEA_SAMPLING_ACROSS_INL
#endif

#include <algorithm>
#include "core/sampling/pairs-inl.h"
#include "core/sampling/quads-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

template <class Lane>
Index whole_vectors(Index count) {
  return ceil_div(count, Lanes<Lane>::kCount) * Lanes<Lane>::kCount;
}

/// A row among those of all planes.
struct RowCursor {
  Index height;
  Index plane;
  Index y;

  RowCursor(Index number, Index rows)
      : height(rows), plane(number / std::max<Index>(1, rows)), y(number - plane * rows) {}
  void advance() {
    if (++y < height) return;
    y = 0;
    ++plane;
  }
};

/// It may write a vector past the end of each row.
template <class Lane, class Stored>
class AcrossPass {
  using L = Lanes<Lane>;
  using Vector = typename L::Vector;
  static constexpr Index kCount = L::kCount;
  static constexpr Index kTurned = sizeof(Vector) / sizeof(Stored);

 public:
  using Rows = AcrossRows<Lane, Stored>;

  explicit AcrossPass(const Passes<Lane>& passes)
      : passes_(passes),
        depth_(passes.plan.in.depth),
        sums_(passes.way == AcrossWay::turned ? (kTurnedElements + 16 + kCount) * kCount : 0, 0) {}

  void run(const Strip<Lane>& strip, const Rows& rows) {
    if (passes_.way == AcrossWay::by_pixel) return sum_pixels(strip, rows.from[0], rows.to[0]);
    if constexpr (!L::kIsFixed || kMaySumQuads) {
      if (passes_.way == AcrossWay::spans) return sum_spans(passes_, strip.spans, rows);
    }
    if constexpr (L::kIsFixed && kSumsPairs) {
      if (passes_.way == AcrossWay::windows) return sum_windows(passes_, strip, rows);
    }
    for (const ColumnBlock& block : strip.blocks) {
      sum_block(rows.from.data(), {block.read.start - strip.read.start, block.read.stop - strip.read.start},
                block);
      turn_out(rows.to.data(), {(block.columns.start - strip.columns.start) * depth_,
                                (block.columns.stop - strip.columns.start) * depth_});
    }
  }

 private:
  void sum_pixels(const ColumnBlock& strip, const Stored* from, Lane* to) {
    const LaneTaps<Lane>& taps = passes_.across;
    const FixedPass pass = passes_.plan.across_pass;
    const Index origin = strip.read.start;
    for (Index x = strip.columns.start; x < strip.columns.stop; ++x, to += depth_) {
      const Index* sources = taps.sources.data() + taps.starts[x];
      L::sum_vectors(
          ceil_div(depth_, kCount), taps.weights.data() + taps.starts[x], taps.starts[x + 1] - taps.starts[x],
          pass, 0, [=](Index tap) HWY_ATTR { return from + (sources[tap] - origin); },
          [=](Index k, Vector sum) HWY_ATTR { L::store(sum, to + k * kCount); });
    }
  }

  void sum_block(const Stored* const* from, Range read, const ColumnBlock& block) {
    if (const Index size = (read.size() + kTurned) * kCount; size > std::ssize(turned_)) turned_.resize(size);
    if constexpr (L::kIsFixed && kSumsPairs) {
      if (depth_ <= 4) return sum_pairs(passes_, from, read, block, turned_.data(), sums_.data());
    }
    turn_in(from, read);
    sum_columns(block);
  }

  // Each stage is a function of its own, so that it has all the registers.
  HWY_NOINLINE void turn_in(const Stored* const* from, Range read) {
    Lane* to = turned_.data();
    for (Index at = read.start; at < read.stop; at += kTurned, to += kTurned * kCount) L::turn(from, at, to);
  }

  HWY_NOINLINE void sum_columns(const ColumnBlock& block) {
    const Index* starts = passes_.across.starts.data();
    const Index* all_sources = passes_.across.sources.data();
    const Lane* weights = passes_.across.weights.data();
    const FixedPass pass = passes_.plan.across_pass;
    const Lane* from = turned_.data();
    const Index origin = block.read.start;
    const Index depth = depth_;
    Lane* to = sums_.data();
    for (Index x = block.columns.start, stop = block.columns.stop; x < stop; ++x, to += depth * kCount) {
      const Index* sources = all_sources + starts[x];
      L::sum_vectors(
          depth, weights + starts[x], starts[x + 1] - starts[x], pass, 0,
          [=](Index tap) HWY_ATTR { return from + (sources[tap] - origin) * kCount; },
          [=](Index k, Vector sum) HWY_ATTR { L::store(sum, to + k * kCount); });
    }
  }

  HWY_NOINLINE void turn_out(Lane* const* to, Range written) {
    const Lane* from = sums_.data();
    for (Index at = written.start; at < written.stop; at += kCount, from += kCount * kCount) {
      typename L::Square square;
#pragma GCC unroll 16
      for (Index k = 0; k < kCount; ++k) square[k] = L::load(from + k * kCount);
      transpose_square(L::kTag, square);
#pragma GCC unroll 16
      for (Index k = 0; k < kCount; ++k) L::store(square[k], to[k] + at);
    }
  }

  const Passes<Lane>& passes_;
  Index depth_;
  Scratch<Lane> turned_;
  Scratch<Lane> sums_;
};

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
