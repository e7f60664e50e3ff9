#include <algorithm>
#include <cstring>

#include "core/base/short_copy.h"
#include "core/sampling/fixed_taps.h"
#include "core/sampling/passes_simd.h"
#include "core/tensor/values.h"

// No element's arithmetic depends on how the output is cut up, so here that may follow the thread count.
namespace fovea {
namespace {

template <class Lane>
simd::LaneTaps<Lane> lane_taps(const AxisTaps& axis, const auto& source_of) {
  simd::LaneTaps<Lane> lanes{std::vector<Lane>(axis.taps.size()), Dims(axis.taps.size()), axis.starts.data()};
  for (std::size_t i = 0; i < axis.taps.size(); ++i) {
    lanes.weights[i] = static_cast<Lane>(axis.taps[i].weight);
    lanes.sources[i] = source_of(axis.taps[i].source);
  }
  return lanes;
}

template <class Lane>
simd::Passes<Lane> passes_of(const Separable& plan, const Tensor& in, TensorBuilder& out) {
  simd::Passes<Lane> passes{plan, in, out,
                            lane_taps<Lane>(plan.across, [&](Index x) { return x * plan.in.depth; })};
  if (plan.arithmetic == TapArithmetic::fixed) {
    passes.windows = window_taps(plan.across, plan.in.depth);
    if (passes.windows.pairs == 0) passes.pairs = pair_taps(plan.across);
  }
  Dims ranks(plan.in.height, -1);
  for (const Tap& tap : plan.down.taps) ranks[tap.source] = 0;
  for (Index y = 0; y < plan.in.height; ++y) {
    if (ranks[y] < 0) continue;
    ranks[y] = std::ssize(passes.rows_read);
    passes.rows_read.push_back(y);
  }
  passes.down = lane_taps<Lane>(plan.down, [&](Index y) { return ranks[y]; });
  Index reached = 0;
  for (Index y = 0; y < plan.out.height; ++y) {
    const std::span<const Tap> taps = plan.down.of(y);
    if (taps.empty()) continue;
    reached = std::max(reached, ranks[taps.back().source] + 1);
    passes.rows_held = std::max(passes.rows_held, reached - ranks[taps.front().source]);
  }
  return passes;
}

template <class Lane>
void sum_in_tiles(const Separable& plan, const Tensor& in, TensorBuilder& out, const Context& context) {
  // The ring of rows should stay in the second cache.
  constexpr Index kRingElements = Index{1} << 17;
  constexpr Index kLongestRow = 4096;
  constexpr Index kLeastWork = Index{1} << 18;
  constexpr Index kMostWork = Index{1} << 25;
  const simd::Passes<Lane> passes = passes_of<Lane>(plan, in, out);
  const Index longest = std::min(kLongestRow, kRingElements / (passes.rows_held + 16));
  // A window serves four elements, so a strip starts with one.
  const Index unit = passes.windows.pairs > 0 ? 4 : 1;
  const Index width =
      unit *
      ceil_div(plan.out.width, unit * ceil_div(plan.out.width, std::max<Index>(1, longest / plan.out.depth)));
  const Index strips = ceil_div(plan.out.width, width);

  // Bands read their first rows twice, so there are no more of them than it takes to share the work out.
  const Index rows = plan.out.planes * plan.out.height;
  const Index work =
      plan.out.planes * std::ssize(passes.rows_read) * plan.in.width * plan.in.depth + out.size();
  const Index threads = context.thread_count();
  const Index wanted =
      std::max(work / kMostWork, std::min(threads == 1 ? 1 : 3 * threads, work / kLeastWork));
  const Index most_bands = plan.out.planes * std::max<Index>(1, std::ssize(passes.rows_read) /
                                                                    std::max<Index>(1, 2 * passes.rows_held));
  const Index height = ceil_div(rows, std::clamp<Index>(ceil_div(wanted, strips), 1, most_bands));
  const Index tiles = ceil_div(rows, height) * strips;
  context.for_chunks(tiles, wanted <= 1 ? tiles : 1, [&](Range chunk) {
    for (Index i = chunk.start; i < chunk.stop; ++i) {
      const Index top = i / strips * height;
      const Index left = i % strips * width;
      simd::run_passes(
          passes, {Range{top, top + height}.cut_to(rows), Range{left, left + width}.cut_to(plan.out.width)});
    }
  });
}

template <class Copy>
void pick_pixels(const std::byte* from, std::span<const Tap> taps, Copy copy, std::byte* to) {
#pragma GCC unroll 4
  for (const Tap& tap : taps) {
    copy(to, from + tap.source * copy.bytes());
    to += copy.bytes();
  }
}

void copy_nearest(const Separable& plan, const Tensor& in, TensorBuilder& out, const Context& context) {
  const Index pixel_bytes = plan.in.depth * size_of(in.dtype());
  const Index row_bytes = plan.out.width * pixel_bytes;

  context.for_chunks(plan.out.planes * plan.out.height, items_per_chunk(row_bytes / 8), [&](Range rows) {
    for (Index row = rows.start; row < rows.stop; ++row) {
      const Index plane = row / plan.out.height;
      const Index y = row % plan.out.height;
      const Index source = plan.down.taps[y].source;
      std::byte* to = out.bytes(plan.out.flat({plane, y, 0, 0}));
      if (row > rows.start && y > 0 && plan.down.taps[y - 1].source == source) {
        std::memcpy(to, to - row_bytes, row_bytes);
      } else {
        const std::byte* from = in.bytes(plan.in.flat({plane, source, 0, 0}));
        with_short_copy(pixel_bytes, [&](auto copy) { pick_pixels(from, plan.across.taps, copy, to); });
      }
    }
  });
}

void pass_prefix(const Separable& plan, const Tensor& in, TensorBuilder& out) {
  const Index count = plan.in.prefix * plan.in.depth;
  for (Index plane = 0; count > 0 && plane < plan.in.planes; ++plane) {
    const Run from{plane * plan.in.plane_size(), count};
    const Run to{plane * plan.out.plane_size(), count};
    if (in.dtype() == out.dtype()) {
      std::memcpy(out.bytes(to.first), in.bytes(from.first), count * size_of(in.dtype()));
    } else {
      write_values(out, to, read_operands(in, from).data());
    }
  }
}

}  // namespace

void resample_quickly(const Separable& plan, const Tensor& in, TensorBuilder& out, const Context& context) {
  pass_prefix(plan, in, out);
  if (plan.arithmetic == TapArithmetic::copy) return copy_nearest(plan, in, out, context);
  if (plan.arithmetic == TapArithmetic::fixed) return sum_in_tiles<std::int32_t>(plan, in, out, context);
  (plan.suits_float32(out.dtype()) ? sum_in_tiles<float> : sum_in_tiles<double>)(plan, in, out, context);
}

}  // namespace fovea
