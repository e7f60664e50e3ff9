// The pass across fills a ring of rows, and the pass down sums those. Highway includes this once for each
// instruction set.
#if defined(FOVEA_SAMPLING_ACROSS_FIRST_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FOVEA_SAMPLING_ACROSS_FIRST_INL
#undef FOVEA_SAMPLING_ACROSS_FIRST_INL
#else
#define FOVEA_SAMPLING_ACROSS_FIRST_INL
#endif

#include <algorithm>
#include <bit>
#include "core/sampling/across-inl.h"
#include "core/sampling/results-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

template <class Lane, class Stored>
class AcrossFirst {
  using L = Lanes<Lane>;
  using Vector = typename L::Vector;
  using Result = typename ResultWriter<Lane>::Result;
  static constexpr Index kCount = L::kCount;

 public:
  AcrossFirst(const Passes<Lane>& passes, const Strip<Lane>& strip)
      : passes_(passes),
        plan_(passes.plan),
        strip_(strip),
        across_(passes),
        writer_(passes),
        length_(strip.columns.size() * plan_.in.depth),
        stride_(whole_vectors<Lane>(length_) + kCount),
        lines_together_(passes.group / passes.rows_a_line),
        lines_a_plane_(std::ssize(passes.rows_read) / passes.rows_a_line),
        ring_mask_(static_cast<Index>(std::bit_ceil<std::uint64_t>(passes.lines_held + lines_together_)) - 1),
        ring_((ring_mask_ + 2) * stride_) {
    // The second pass reads past a row's end, where a stray denormal would slow it down.
    for (Index row = 0; row <= ring_mask_; ++row) std::fill_n(ring_row(row) + length_, stride_ - length_, 0);
  }

  bool run(Range rows) {
    const Range needed = lines_needed(rows);
    RowCursor read(needed.start * passes_.rows_a_line, std::ssize(passes_.rows_read));
    RowCursor later(needed.start * passes_.rows_a_line + passes_.group, read.height);
    RowCursor out(rows.start, plan_.out.height);
    for (Index row = rows.start, next = needed.start; row < rows.stop && !writer_.has_too_many_doubts();
         ++row, out.advance()) {
      for (const Index stop = lines_for(out).stop; next < stop; next += lines_together_)
        first_pass({next, std::min(next + lines_together_, needed.stop)}, read, later);
      second_pass(out);
    }
    writer_.flush();
    if (streams_) hwy::FlushStream();
    return !writer_.has_too_many_doubts();
  }

 private:
  // Counted through the lines of all planes.
  Range lines_for(const RowCursor& out) const {
    const LaneTaps<Lane>& taps = passes_.down;
    if (taps.starts[out.y] == taps.starts[out.y + 1]) return {};
    const Index first = out.plane * lines_a_plane_;
    return {first + taps.sources[taps.starts[out.y]], first + taps.sources[taps.starts[out.y + 1] - 1] + 1};
  }

  Range lines_needed(Range rows) const {
    // The planes between the first and the last add nothing.
    const Index count = std::min(rows.size(), plan_.out.height);
    Range all;
    for (const Index first : {rows.start, rows.stop - count}) {
      RowCursor out(first, plan_.out.height);
      for (Index k = 0; k < count; ++k, out.advance()) all = all.joined(lines_for(out));
    }
    return all;
  }

  Lane* ring_row(Index number) { return ring_.data() + (number & ring_mask_) * stride_; }

  Index start_of(const RowCursor& read) const {
    return plan_.in.flat({read.plane, passes_.rows_read[read.y], 0, 0}) + strip_.read.start;
  }

  // With the room that the pass needs after it.
  const Stored* input_row(Index first, Index lane) {
    const Tensor& in = passes_.in;
    const Index count = strip_.read.size();
    if (in.dtype() == dtype_of<Stored>() && first + count + passes_.room <= in.size())
      return in.data<Stored>() + first;
    if (staged_.empty()) staged_.assign(passes_.group * (count + passes_.room), 0);
    Stored* staged = staged_.data() + lane * (count + passes_.room);
    if constexpr (std::is_floating_point_v<Stored>) {
      read_values(in, {first, count}, staged);
    } else {
      std::copy_n(in.data<Stored>() + first, count, staged);
    }
    return staged;
  }

  void first_pass(Range numbers, RowCursor& read, RowCursor& later) {
    typename AcrossPass<Lane, Stored>::Rows rows;
    const bool fetches = passes_.group == kRowsTogether && passes_.in.dtype() == dtype_of<Stored>();
    for (Index lane = 0; lane < passes_.group; ++lane, read.advance(), later.advance()) {
      // Lanes past the last row repeat it, into a spare row.
      rows.from[lane] =
          lane < numbers.size() * passes_.rows_a_line ? input_row(start_of(read), lane) : rows.from[lane - 1];
      rows.next[lane] = fetches && later.plane < plan_.in.planes
                            ? passes_.in.template data<Stored>() + start_of(later)
                            : rows.from[lane];
      rows.to[lane] =
          lane < numbers.size() ? ring_row(numbers.start + lane) : ring_.data() + (ring_mask_ + 1) * stride_;
    }
    across_.run(strip_, rows);
  }

  void second_pass(const RowCursor& out) {
    const LaneTaps<Lane>& taps = passes_.down;
    const Index start = taps.starts[out.y];
    const Index count = taps.starts[out.y + 1] - start;
    if (count > std::ssize(rows_)) rows_.resize(count);
    for (Index tap = 0; tap < count; ++tap)
      rows_[tap] = ring_row(out.plane * lines_a_plane_ + taps.sources[start + tap]);
    const Lane* weights = taps.weights.data() + start * passes_.down_digits;
    const Index first = plan_.out.flat({out.plane, out.y, strip_.columns.start, 0});
    if (writes_in_place_)
      return sum_rows(weights, count, length_, passes_.out.template data<Result>() + first);
    sum_rows(weights, count, whole_vectors<Lane>(length_), writer_.room(first, length_));
  }

  // A ragged end goes with the vector that overlaps the one before it.
  HWY_NOINLINE void sum_rows(const Lane* weights, Index count, Index length, Result* to) {
    const FixedPass pass = plan_.down_pass;
    const Lane* const* rows = rows_.data();
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    if constexpr (L::kIsFixed) {
      if (passes_.rows_a_line > 1)
        return (passes_.down_digits == 2 ? sum_quad_lines<2, Lane>
                                         : sum_quad_lines<3, Lane>)(rows, weights, count, pass, length, to);
    }
#endif
    const bool streams = streams_ && reinterpret_cast<std::uintptr_t>(to) % sizeof(Vector) == 0;
    const auto sum_from = [&](Index at, Index vectors) HWY_ATTR __attribute__((always_inline)) {
      L::sum_vectors(
          vectors, weights, count, pass, pass.tap_shift, [=](Index tap) HWY_ATTR { return rows[tap] + at; },
          [=](Index k, Vector sum) HWY_ATTR {
            if constexpr (!L::kIsFixed) {
              if (streams) return hn::Stream(sum, L::kTag, to + at + k * kCount);
            }
            L::store(sum, to + at + k * kCount);
          });
    };
    Index done = 0;
    if constexpr (L::kIsFixed) {
      for (; done + 4 * kCount <= length; done += 4 * kCount) {
        auto sums = L::template totals<4>(weights, count, pass, pass.tap_shift,
                                          [=](Index tap) HWY_ATTR { return rows[tap] + done; });
#pragma GCC unroll 4
        for (Vector& sum : sums) sum = hn::ShiftRightSame(sum, pass.shift);
        store_bytes(sums, to + done);
      }
    }
    sum_from(done, (length - done) / kCount);
    if (length % kCount != 0) sum_from(length - kCount, 1);
  }

  const Passes<Lane>& passes_;
  const Separable& plan_;
  const Strip<Lane>& strip_;
  AcrossPass<Lane, Stored> across_;
  ResultWriter<Lane> writer_;
  Index length_;  ///< Of a row of the strip, in elements.
  Index stride_;
  Index lines_together_;
  Index lines_a_plane_;
  Index ring_mask_;
  Scratch<Lane> ring_;
  bool writes_in_place_ = passes_.out.dtype() == dtype_of<Result>() && length_ >= 2 * kCount;
  bool streams_ = !L::kIsFixed && writes_in_place_ && length_ % kLineFloats == 0 &&
                  stores_for(passes_.out.size() * Index{sizeof(Result)}) == Stores::streamed;
  Scratch<Stored> staged_;
  std::vector<const Lane*> rows_;
};

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
