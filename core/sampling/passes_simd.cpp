#include "core/sampling/passes_simd.h"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cstring>

#include "core/tensor/values.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/sampling/passes_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/sampling/lanes-inl.h"
#include "core/sampling/pairs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

// The first pass fills a ring of rows, and the second sums those. Pixels of a few channels cannot fill a
// vector, so the first pass turns as many rows as there are lanes on their side, and sums whole columns.
template <class Lane, class Stored>
class TileWorker {
  using L = Lanes<Lane>;
  using Vector = typename L::Vector;
  using Result = std::conditional_t<L::kIsFixed, std::uint8_t, Lane>;
  static constexpr Index kCount = L::kCount;
  static constexpr Index kTurned = sizeof(Vector) / sizeof(Stored);
  // Columns that are turned at once; these stay in the first cache.
  static constexpr Index kBlockElements = 128;

 public:
  TileWorker(const Passes<Lane>& passes, PassTile tile)
      : passes_(passes),
        plan_(passes.plan),
        tile_(tile),
        depth_(plan_.in.depth),
        length_(tile.columns.size() * depth_),
        stride_(whole_vectors(length_) + kCount),
        windowed_(windowed_pass(passes.windows)),
        group_(windowed_ ? kWindowedRows : (depth_ < 16 ? kCount : 1)),
        ring_mask_(static_cast<Index>(std::bit_ceil<std::uint64_t>(passes.rows_held + group_)) - 1),
        ring_((ring_mask_ + 2) * stride_),
        read_(elements_read(tile.columns)) {
    // The second pass reads past a row's end, where a stray denormal would slow it down.
    for (Index row = 0; row <= ring_mask_; ++row) std::fill_n(ring_row(row) + length_, stride_ - length_, 0);
    if (windowed_) {
      // A last vector reaches into the next tile's windows.
      window_starts_.reserve(passes.windows.starts.size());
      for (const Index start : passes.windows.starts)
        window_starts_.push_back(
            static_cast<std::int32_t>(std::clamp<Index>(start - read_.start, 0, read_.size())));
    } else if (group_ > 1) {
      cut_into_blocks();
    }
  }

  void run() {
    const Range needed = rows_needed();
    Index next = needed.start;
    Index plane = tile_.rows.start / plan_.out.height;
    Index y = tile_.rows.start % plan_.out.height;
    for (Index row = tile_.rows.start; row < tile_.rows.stop; ++row) {
      for (const Index stop = rows_for(plane, y).stop; next < stop; next += group_)
        first_pass({next, std::min(next + group_, needed.stop)});
      second_pass(plane, y);
      if (++y == plan_.out.height) {
        y = 0;
        ++plane;
      }
    }
    write_held();
    if (streams_) hwy::FlushStream();
  }

 private:
  struct Block {
    Range columns;
    Range read;
  };

  static Index whole_vectors(Index count) { return ceil_div(count, kCount) * kCount; }

  static Range joined(Range a, Range b) {
    return a.size() == 0 ? b
                         : (b.size() == 0 ? a : Range{std::min(a.start, b.start), std::max(a.stop, b.stop)});
  }

  Range elements_read(Range columns) const {
    const LaneTaps<Lane>& taps = passes_.across;
    Range all;
    for (Index x = columns.start; x < columns.stop; ++x) {
      if (taps.starts[x] < taps.starts[x + 1])
        all = joined(all, {taps.sources[taps.starts[x]], taps.sources[taps.starts[x + 1] - 1] + depth_});
    }
    // Pairs start at an even pixel.
    return {all.start - all.start % (2 * depth_), all.stop};
  }

  // Counted through the rows that are read, of all planes.
  Range rows_for(Index plane, Index y) const {
    const LaneTaps<Lane>& taps = passes_.down;
    if (taps.starts[y] == taps.starts[y + 1]) return {};
    const Index first = plane * std::ssize(passes_.rows_read);
    return {first + taps.sources[taps.starts[y]], first + taps.sources[taps.starts[y + 1] - 1] + 1};
  }

  Range rows_needed() const {
    const Index height = plan_.out.height;
    Range all;
    // The planes between the first and the last add nothing.
    for (Index k = 0; k < std::min(tile_.rows.size(), height); ++k) {
      for (const Index row : {tile_.rows.start + k, tile_.rows.stop - 1 - k})
        all = joined(all, rows_for(row / height, row % height));
    }
    return all;
  }

  void cut_into_blocks() {
    for (Index x = tile_.columns.start; x < tile_.columns.stop; ++x) {
      const Range own = elements_read({x, x + 1});
      const bool is_full = blocks_.empty() || blocks_.back().columns.size() * depth_ >= kBlockElements ||
                           joined(blocks_.back().read, own).size() > std::max(kBlockElements, 4 * own.size());
      if (is_full) blocks_.push_back({{x, x}, own});
      blocks_.back() = {{blocks_.back().columns.start, x + 1}, joined(blocks_.back().read, own)};
    }
    Index widest = 0;
    for (const Block& block : blocks_) widest = std::max(widest, block.read.size());
    turned_ = hwy::AllocateAligned<Lane>((widest + kTurned + kBlockElements + 16 + kCount) * kCount);
    sums_ = turned_.get() + (widest + kTurned) * kCount;
    std::fill_n(sums_, (kBlockElements + 16 + kCount) * kCount, 0);
  }

  Lane* ring_row(Index number) { return ring_.data() + (number & ring_mask_) * stride_; }

  // From the first element that the tile reads, and with a vector's room after the last.
  const Stored* input_row(Index number, Index lane) {
    const Tensor& in = passes_.in;
    const auto count = std::ssize(passes_.rows_read);
    const Index first =
        plan_.in.flat({number / count, passes_.rows_read[number % count], 0, 0}) + read_.start;
    const bool is_stored_so = in.dtype() == dtype_of<Stored>();
    if (is_stored_so && first + read_.size() + kTurned <= in.size()) return in.data<Stored>() + first;
    staged_.resize(group_ * (read_.size() + kTurned));
    Stored* staged = staged_.data() + lane * (read_.size() + kTurned);
    std::fill_n(staged + read_.size(), kTurned, 0);
    if constexpr (std::is_floating_point_v<Stored>) {
      read_values(in, {first, read_.size()}, staged);
    } else {
      std::copy_n(in.data<Stored>() + first, read_.size(), staged);
    }
    return staged;
  }

  template <class Inputs, class Outputs>
  void find_rows(Range rows, Inputs& from, Outputs& to) {
    for (Index lane = 0; lane < std::ssize(from); ++lane) {
      // Lanes past the last row repeat it, into a spare row.
      from[lane] = lane < rows.size() ? input_row(rows.start + lane, lane) : from[lane - 1];
      to[lane] = lane < rows.size() ? ring_row(rows.start + lane) : ring_.data() + (ring_mask_ + 1) * stride_;
    }
  }

  void first_pass(Range rows) {
    if (group_ == 1) return sum_pixels(input_row(rows.start, 0), ring_row(rows.start));
    if constexpr (L::kIsFixed) {
      if (windowed_) {
        WindowedRows some{.written = {tile_.columns.start * depth_, tile_.columns.stop * depth_},
                          .ahead = kWindowedRows * plan_.in.width * depth_,
                          .starts = window_starts_.data()};
        find_rows(rows, some.from, some.to);
        return windowed_(passes_.windows, plan_.across_pass, some);
      }
    }
    std::array<const Stored*, kCount> from;
    std::array<Lane*, kCount> to;
    find_rows(rows, from, to);
    for (const Block& block : blocks_) {
      sum_block(from, block);
      turn_out(to, {(block.columns.start - tile_.columns.start) * depth_,
                    (block.columns.stop - tile_.columns.start) * depth_});
    }
  }

  void sum_block(const std::array<const Stored*, kCount>& from, const Block& block) {
    const Range read{block.read.start - read_.start, block.read.stop - read_.start};
    if constexpr (L::kIsFixed) {
      if (const PairedPass paired = paired_pass(depth_))
        return paired(passes_, from, read, block.read.start / depth_, block.columns, turned_.get(), sums_);
    }
    turn_in(from, read);
    sum_columns(block);
  }

  void sum_pixels(const Stored* from, Lane* to) {
    const LaneTaps<Lane>& taps = passes_.across;
    const FixedPass pass = plan_.across_pass;
    const Index origin = read_.start;
    for (Index x = tile_.columns.start; x < tile_.columns.stop; ++x, to += depth_) {
      const Index* sources = taps.sources.data() + taps.starts[x];
      L::sum_vectors(
          ceil_div(depth_, kCount), taps.weights.data() + taps.starts[x], taps.starts[x + 1] - taps.starts[x],
          pass, 0, [=](Index tap) HWY_ATTR { return from + (sources[tap] - origin); },
          [=](Index k, Vector sum) HWY_ATTR { L::store(sum, to + k * kCount); });
    }
  }

  // Each stage is a function of its own, so that it has all the registers.
  HWY_NOINLINE void turn_in(const std::array<const Stored*, kCount>& from, Range read) {
    Lane* to = turned_.get();
    for (Index at = read.start; at < read.stop; at += kTurned, to += kTurned * kCount) L::turn(from, at, to);
  }

  HWY_NOINLINE void sum_columns(const Block& block) {
    const Index* starts = passes_.across.starts;
    const Index* all_sources = passes_.across.sources.data();
    const Lane* weights = passes_.across.weights.data();
    const FixedPass pass = plan_.across_pass;
    const Lane* from = turned_.get();
    const Index origin = block.read.start;
    const Index depth = depth_;
    Lane* to = sums_;
    for (Index x = block.columns.start, stop = block.columns.stop; x < stop; ++x, to += depth * kCount) {
      const Index* sources = all_sources + starts[x];
      L::sum_vectors(
          depth, weights + starts[x], starts[x + 1] - starts[x], pass, 0,
          [=](Index tap) HWY_ATTR { return from + (sources[tap] - origin) * kCount; },
          [=](Index k, Vector sum) HWY_ATTR { L::store(sum, to + k * kCount); });
    }
  }

  HWY_NOINLINE void turn_out(const std::array<Lane*, kCount>& to, Range written) {
    const Lane* from = sums_;
    for (Index at = written.start; at < written.stop; at += kCount, from += kCount * kCount) {
      typename L::Square square;
#pragma GCC unroll 16
      for (Index k = 0; k < kCount; ++k) square[k] = L::load(from + k * kCount);
      transpose_square(L::kTag, square);
#pragma GCC unroll 16
      for (Index k = 0; k < kCount; ++k) L::store(square[k], to[k] + at);
    }
  }

  void second_pass(Index plane, Index y) {
    const LaneTaps<Lane>& taps = passes_.down;
    const Index count = taps.starts[y + 1] - taps.starts[y];
    if (count > std::ssize(rows_)) rows_.resize(count);
    for (Index tap = 0; tap < count; ++tap)
      rows_[tap] = ring_row(plane * std::ssize(passes_.rows_read) + taps.sources[taps.starts[y] + tap]);
    const Lane* weights = taps.weights.data() + taps.starts[y];
    const Index first = plan_.out.flat({plane, y, tile_.columns.start, 0});
    if (writes_in_place_)
      return sum_rows(weights, count, length_, passes_.out.template data<Result>() + first);
    // Short rows are written many at once, which spares each its ragged end.
    if (first != held_[held_.count] || held_.count >= kConvertedAtOnce) write_held();
    if (held_.count == 0) held_.first = first;
    results_.resize(kConvertedAtOnce + stride_);
    sum_rows(weights, count, whole_vectors(length_), &results_[held_.count]);
    held_.count += length_;
  }

  void write_held() {
    if constexpr (L::kIsFixed) {
      std::copy_n(results_.data(), held_.count, passes_.out.template data<Result>() + held_.first);
    } else {
      write_values(passes_.out, held_, results_.data());
    }
    held_.count = 0;
  }

  void sum_rows(const Lane* weights, Index count, Index length, Result* to) {
    const FixedPass pass = plan_.down_pass;
    const Lane* const* rows = rows_.data();
    const auto row_of = [=](Index tap) HWY_ATTR { return rows[tap]; };
    const Index whole = length / kCount;
    const bool streams = streams_ && reinterpret_cast<std::uintptr_t>(to) % sizeof(Vector) == 0;
    L::sum_vectors(whole, weights, count, pass, pass.tap_shift, row_of, [=](Index k, Vector sum) HWY_ATTR {
      if constexpr (!L::kIsFixed) {
        if (streams) return hn::Stream(sum, L::kTag, to + k * kCount);
      }
      L::store(sum, to + k * kCount);
    });
    if (whole * kCount == length) return;
    std::array<Result, kCount> rest;
    L::template sum_taps<1>(
        weights, count, pass, pass.tap_shift, [=](Index tap) HWY_ATTR { return rows[tap] + whole * kCount; },
        [&](int, Vector sum) HWY_ATTR { L::store(sum, rest.data()); });
    std::copy_n(rest.begin(), length - whole * kCount, to + whole * kCount);
  }

  const Passes<Lane>& passes_;
  const Separable& plan_;
  PassTile tile_;
  Index depth_;
  Index length_;  ///< Of a row of the tile, in elements.
  Index stride_;
  WindowedPass windowed_;
  std::vector<std::int32_t> window_starts_;
  Index group_;  ///< The rows that the first pass takes at once.
  Index ring_mask_;
  Scratch<Lane> ring_;
  Range read_;  ///< The elements of an input row.
  bool writes_in_place_ = passes_.out.dtype() == dtype_of<Result>() && length_ >= 128;
  bool streams_ = writes_in_place_ && length_ % kLineFloats == 0 &&
                  stores_for(passes_.out.size() * Index{sizeof(Result)}) == Stores::streamed;
  std::vector<Block> blocks_;
  hwy::AlignedFreeUniquePtr<Lane[]> turned_;  // NOLINT(modernize-avoid-c-arrays): Highway's own type
  Lane* sums_ = nullptr;
  Scratch<Stored> staged_;
  Scratch<Result> results_;
  Run held_;  ///< Where in the output `results_` belong.
  std::vector<const Lane*> rows_;
};

template <class Lane>
void run_tile(const Passes<Lane>& passes, PassTile tile) {
  if (passes.in.dtype() == DType::uint8) return TileWorker<Lane, std::uint8_t>(passes, tile).run();
  if constexpr (std::is_floating_point_v<Lane>) TileWorker<Lane, Lane>(passes, tile).run();
}

void run_fixed_tile(const Passes<std::int32_t>& passes, PassTile tile) { run_tile(passes, tile); }
void run_float_tile(const Passes<float>& passes, PassTile tile) { run_tile(passes, tile); }
void run_double_tile(const Passes<double>& passes, PassTile tile) { run_tile(passes, tile); }

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(run_fixed_tile);
HWY_EXPORT(run_float_tile);
HWY_EXPORT(run_double_tile);

void run_passes(const Passes<std::int32_t>& passes, PassTile tile) {
  HWY_DYNAMIC_DISPATCH(run_fixed_tile)(passes, tile);
}
void run_passes(const Passes<float>& passes, PassTile tile) {
  HWY_DYNAMIC_DISPATCH(run_float_tile)(passes, tile);
}
void run_passes(const Passes<double>& passes, PassTile tile) {
  HWY_DYNAMIC_DISPATCH(run_double_tile)(passes, tile);
}

}  // namespace fovea::simd
#endif
