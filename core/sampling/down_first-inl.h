// The pass down sums a few rows straight from the input, and the pass across takes those from the first
// cache. Highway includes this once for each instruction set.
#if defined(FOVEA_SAMPLING_DOWN_FIRST_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FOVEA_SAMPLING_DOWN_FIRST_INL
#undef FOVEA_SAMPLING_DOWN_FIRST_INL
#else
#define FOVEA_SAMPLING_DOWN_FIRST_INL
#endif

#include <algorithm>
#include <span>
#include "core/sampling/across-inl.h"
#include "core/sampling/results-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

template <class Lane>
class DownFirst {
  using L = Lanes<Lane>;

 public:
  DownFirst(const Passes<Lane>& passes, Range strips)
      : passes_(passes),
        plan_(passes.plan),
        strips_(std::span(passes.strips).subspan(strips.start, strips.size())),
        across_(passes),
        writer_(passes) {
    for (const Strip<Lane>& strip : strips_) {
      in_stride_ = std::max(in_stride_, whole_vectors<Lane>(strip.read.size() + passes.room));
      out_stride_ =
          std::max(out_stride_, whole_vectors<Lane>(strip.columns.size() * plan_.in.depth) + L::kCount);
    }
    // What lies past a row is read too, where a stray denormal would be slow.
    sums_.assign(passes.group * in_stride_, 0);
    results_.resize(passes.group * out_stride_);
    for (Index lane = 0; lane < passes.group; ++lane) {
      rows_.from[lane] = rows_.next[lane] = &sums_[lane * in_stride_];
      rows_.to[lane] = &results_[lane * out_stride_];
    }
  }

  bool run(Range rows) {
    for (Index top = rows.start; top < rows.stop && !writer_.has_too_many_doubts(); top += passes_.group) {
      const RowCursor first(top, plan_.out.height);
      for (const Strip<Lane>& strip : strips_)
        sum_group(strip, first, std::min(passes_.group, rows.stop - top));
    }
    return !writer_.has_too_many_doubts();
  }

 private:
  void sum_group(const Strip<Lane>& strip, const RowCursor& first, Index count) {
    RowCursor out = first;
    for (Index lane = 0; lane < count; ++lane, out.advance())
      sum_down(out, strip.read, &sums_[lane * in_stride_]);
    across_.run(strip, rows_);
    out = first;
    for (Index lane = 0; lane < count; ++lane, out.advance()) {
      writer_.write(
          {plan_.out.flat({out.plane, out.y, strip.columns.start, 0}), strip.columns.size() * plan_.in.depth},
          rows_.to[lane]);
    }
  }

  void sum_down(const RowCursor& out, Range read, Lane* to) {
    if constexpr (sizeof(Lane) == 4) {
      if (passes_.in.dtype() == DType::uint8) return sum_stored<std::uint8_t>(out, read, to);
      if (passes_.in.dtype() == DType::float16) return sum_stored<hwy::float16_t>(out, read, to);
      if (passes_.in.dtype() == DType::bfloat16) return sum_stored<hwy::bfloat16_t>(out, read, to);
    }
    sum_stored<Lane>(out, read, to);
  }

  // A ragged end goes with the vector that overlaps the one before it.
  template <class Stored>
  HWY_NOINLINE void sum_stored(const RowCursor& out, Range read, Lane* to) {
    const std::span<const Tap> taps = plan_.down.of(out.y);
    const Lane* weights = passes_.down.weights.data() + plan_.down.starts[out.y];
    const Index row = plan_.in.width * plan_.in.depth;
    const Stored* plane =
        passes_.in.template data<Stored>() + plan_.in.flat({out.plane, 0, 0, 0}) + read.start;

    // The hardware does not keep up with so many short runs, so those of the next output row are fetched
    // meanwhile.
    const std::span<const Tap> later = plan_.down.of(std::min(out.y + 1, out.height - 1));
    const Index ahead = taps.empty() || later.empty() ? 0 : (later.back().source - taps.back().source) * row;
    const auto sum_from = [&](Index at, auto width) HWY_ATTR {
      constexpr int kWidth = decltype(width)::value;
      L::template sum_taps<kWidth>(
          weights, std::ssize(taps), {}, 0,
          [=](Index tap) HWY_ATTR {
            const Stored* from = plane + taps[tap].source * row + at;
            for (Index line = 0; line < kWidth * L::kCount; line += 64 / sizeof(Stored))
              hwy::Prefetch(from + ahead + line);
            return from;
          },
          [=](Index k, typename L::Vector sum) HWY_ATTR { L::store(sum, to + at + k * L::kCount); });
    };
    const Index length = read.size();
    Index at = 0;
    for (; at + 4 * L::kCount <= length; at += 4 * L::kCount) sum_from(at, std::integral_constant<int, 4>());
    for (; at < length; at += L::kCount)
      sum_from(std::min(at, length - L::kCount), std::integral_constant<int, 1>());
  }

  const Passes<Lane>& passes_;
  const Separable& plan_;
  std::span<const Strip<Lane>> strips_;
  AcrossPass<Lane, Lane> across_;
  ResultWriter<Lane> writer_;
  Index in_stride_ = 0;
  Index out_stride_ = 0;
  Scratch<Lane> sums_;
  Scratch<Lane> results_;
  AcrossRows<Lane, Lane> rows_{};
};

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
