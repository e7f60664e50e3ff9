#include "core/sampling/passes.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include "core/sampling/fixed_taps.h"
#include "core/sampling/span_taps.h"
#include "core/sampling/weight_quads.h"

namespace fovea::simd {

namespace {

template <class Lane>
LaneTaps<Lane> lane_taps(const AxisTaps& axis, const auto& source_of) {
  LaneTaps<Lane> lanes{std::vector<Lane>(axis.taps.size()), Dims(axis.taps.size()), axis.starts};
  for (std::size_t i = 0; i < axis.taps.size(); ++i) {
    lanes.weights[i] = static_cast<Lane>(axis.taps[i].weight);
    lanes.sources[i] = source_of(axis.taps[i].source);
  }
  return lanes;
}

// Gives each row's position among them.
Dims list_rows_read(const Separable& plan, Dims& rows_read) {
  Dims ranks(plan.in.height, -1);
  for (const Tap& tap : plan.down.taps) ranks[tap.source] = 0;
  rows_read.reserve(std::min(ranks.size(), plan.down.taps.size()) + kRowsTogether);
  for (Index y = 0; y < plan.in.height; ++y) {
    if (ranks[y] < 0) continue;
    ranks[y] = std::ssize(rows_read);
    rows_read.push_back(y);
  }
  return ranks;
}

// With many taps, the pass down gains from VNNI too.
bool pack_rows(Passes<std::int32_t>& passes, const Dims& ranks) {
  const Separable& plan = passes.plan;
  if (passes.way != AcrossWay::spans || plan.across_pass.most != 255 || plan.down_pass.tap_shift != 0 ||
      2 * std::ssize(plan.down.taps) < 5 * plan.out.height || bytes_of_weights(plan.down) > 3)
    return false;
  passes.rows_a_line = kRowsTogether;
  passes.down_digits = bytes_of_weights(plan.down);
  // Each plane starts with a line.
  passes.rows_read.resize(ceil_div(std::ssize(passes.rows_read), kRowsTogether) * kRowsTogether,
                          passes.rows_read.back());
  LaneTaps<std::int32_t>& down = passes.down;
  down.starts = {0};
  for (Index y = 0; y < plan.out.height; ++y) {
    for_weight_quads(
        plan.down.of(y), [&](const Tap& tap) { return ranks[tap.source]; },
        [&](Index line, const std::array<std::int32_t, 3>& entries) {
          down.sources.push_back(line);
          for (int digit = 0; digit < passes.down_digits; ++digit) down.weights.push_back(entries[digit]);
        });
    down.starts.push_back(std::ssize(down.sources));
  }
  return true;
}

template <class Lane>
void plan_down(Passes<Lane>& passes, const Dims& ranks) {
  bool is_packed = false;
  if constexpr (std::is_integral_v<Lane>) is_packed = pack_rows(passes, ranks);
  if (!is_packed) passes.down = lane_taps<Lane>(passes.plan.down, [&](Index y) { return ranks[y]; });
  const LaneTaps<Lane>& down = passes.down;
  Index reached = 0;
  for (Index y = 0; y < passes.plan.out.height; ++y) {
    if (down.starts[y] == down.starts[y + 1]) continue;
    reached = std::max(reached, down.sources[down.starts[y + 1] - 1] + 1);
    passes.lines_held = std::max(passes.lines_held, reached - down.sources[down.starts[y]]);
  }
}

// From an even pixel, as pairs need.
Range elements_read(const Separable& plan, Range columns) {
  Range all;
  for (Index x = columns.start; x < columns.stop; ++x) {
    const std::span<const Tap> taps = plan.across.of(x);
    if (!taps.empty()) all = all.joined({taps.front().source / 2 * 2, taps.back().source + 1});
  }
  return {all.start * plan.in.depth, all.stop * plan.in.depth};
}

std::vector<ColumnBlock> turned_blocks(const Separable& plan, const ColumnBlock& strip) {
  std::vector<ColumnBlock> blocks;
  for (Index x = strip.columns.start; x < strip.columns.stop; ++x) {
    const Range own = elements_read(plan, {x, x + 1});
    const bool is_full = blocks.empty() || blocks.back().columns.size() * plan.in.depth >= kTurnedElements ||
                         blocks.back().read.joined(own).size() > std::max(kTurnedElements, 4 * own.size());
    if (is_full) blocks.push_back({{x, x}, own});
    blocks.back() = {{blocks.back().columns.start, x + 1}, blocks.back().read.joined(own)};
  }
  return blocks;
}

Index lanes_of(Vectors vectors, Index lane_bytes) { return std::max<Index>(1, vectors.bytes / lane_bytes); }

// Costs are in cycles, roughly, and `in` and `out` in vectors a row. They follow from one plane's shape
// alone, since the order decides the rounding.
template <class Lane>
bool suits_down_first(const Passes<Lane>& passes, double in, double out, double across) {
  const Separable& plan = passes.plan;
  const DType given = passes.in.dtype();
  const bool is_as_summed = given == dtype_of<Lane>();
  // Other types in float64 must be summed in the reference's order, and a tiny plane alone as it is among
  // many.
  const bool can_read =
      is_as_summed ||
      (sizeof(Lane) == 4 && (given == DType::uint8 || (is_floating(given) && size_of(given) == 2)));
  if (std::is_integral_v<Lane> || !can_read || plan.stands_for_planes ||
      plan.in.width * plan.in.depth <= kLongestShortRow)
    return false;
  // A strip's rows are held whole.
  if (plan.in.width > 64 * plan.out.width) return false;
  const auto taps = static_cast<double>(plan.down.taps.size());
  const double staging = is_as_summed || given == DType::uint8 ? 0 : 2 * in;
  return taps * in + static_cast<double>(plan.out.height) * (in + across + out) <
         static_cast<double>(passes.rows_read.size()) * (staging + across + out) + taps * out;
}

template <class Lane>
void choose_way(Passes<Lane>& passes, const SpanCutter<Lane>& cutter, Vectors vectors) {
  constexpr bool kIsFixed = std::is_integral_v<Lane>;
  const Separable& plan = passes.plan;
  const Index lanes = lanes_of(vectors, sizeof(Lane));
  const auto vectors_of = [&](Index pixels) {
    return static_cast<double>(pixels * plan.in.depth) / static_cast<double>(lanes);
  };
  const double in = vectors_of(plan.in.width);
  const double out = vectors_of(plan.out.width);
  const double taps = vectors_of(std::ssize(plan.across.taps));
  passes.way = plan.in.depth >= 16 ? AcrossWay::by_pixel : AcrossWay::turned;
  double across = plan.in.depth >= 16 ? 1.5 * taps + 2 * out
                                      : (kIsFixed ? 1.5 : 4) * in + 5 * out + (kIsFixed ? 0.7 : 1) * taps;
  if (cutter.is_possible()) {
    const double spans = cutter.steps_a_row() * (3 + (kIsFixed ? 2.5 : (vectors.bytes >= 64 ? 0.8 : 2)) *
                                                         static_cast<double>(cutter.rounds()));
    if (spans < across) std::tie(passes.way, across) = std::pair(AcrossWay::spans, spans);
  }
  if (kIsFixed && passes.way == AcrossWay::turned && vectors.sums_pairs) {
    passes.windows = window_taps(plan.across, plan.in.depth);
    if (passes.windows.pairs > 0) passes.way = AcrossWay::windows;
    if (passes.windows.pairs == 0) passes.pairs = pair_taps(plan.across);
  }
  passes.group =
      passes.way == AcrossWay::by_pixel ? 1 : (passes.way == AcrossWay::turned ? lanes : kRowsTogether);
  passes.room =
      std::max(std::max<Index>(8, vectors.bytes), passes.way == AcrossWay::spans ? cutter.room() : 0);

  passes.goes_down_first = suits_down_first(passes, in, out, across);
}

template <class Lane>
Index strip_width(const Passes<Lane>& passes) {
  // The ring of rows should stay in the second cache, and rows that come from the pass down in the first.
  constexpr Index kRingElements = Index{1} << 17;
  constexpr Index kLongestRow = 2048;
  constexpr Index kLongestRead = 8192 / sizeof(Lane);
  const Separable& plan = passes.plan;
  Index most = std::min(kLongestRow, kRingElements / (passes.lines_held + 16)) / plan.out.depth;
  if (passes.goes_down_first)
    most = std::max<Index>(
        16, kLongestRead / plan.in.depth * plan.out.width / std::max(plan.in.width, plan.out.width));
  // A window serves four elements, so a strip starts with one.
  const Index unit = passes.way == AcrossWay::windows ? 4 : 1;
  return unit * ceil_div(plan.out.width, unit * ceil_div(plan.out.width, std::max<Index>(1, most)));
}

template <class Lane>
Strip<Lane> strip_of(const Passes<Lane>& passes, const SpanCutter<Lane>& cutter, Range columns, Index lanes) {
  const Separable& plan = passes.plan;
  Strip<Lane> strip{{columns, elements_read(plan, columns)}};
  if (passes.goes_down_first) {
    // The pass down takes whole vectors.
    strip.read.stop = std::max(strip.read.stop, lanes);
    strip.read.start = std::min(strip.read.start, strip.read.stop - lanes);
  }
  if (passes.way == AcrossWay::spans) strip.spans = cutter.taps(strip);
  if (passes.way == AcrossWay::turned) strip.blocks = turned_blocks(plan, strip);
  // A last vector reaches into the next strip's windows.
  for (const Index start : passes.windows.starts)
    strip.window_starts.push_back(
        static_cast<std::int32_t>(std::clamp<Index>(start - strip.read.start, 0, strip.read.size())));
  return strip;
}

// The most that a float32 sum of bytes can be out by.
float float32_doubt(const Separable& plan) {
  double size = 255;
  double roundings = 2;
  int bits = 0;
  for (const AxisTaps* axis : {&plan.across, &plan.down}) {
    double largest = 0;
    std::uint64_t fractions = std::uint64_t{1} << 40;
    for (Index i = 0; i < axis->outputs(); ++i) {
      double sum = 0;
      for (const Tap& tap : axis->of(i)) {
        sum += std::abs(tap.weight);
        const double scaled = std::abs(tap.weight) * 0x1p40;
        const auto whole = static_cast<Index>(scaled);
        fractions |= static_cast<double>(whole) == scaled ? whole : 1;
      }
      largest = std::max(largest, sum);
    }
    size *= largest;
    roundings += static_cast<double>(axis->widest());
    bits += 40 - std::countr_zero(fractions);
  }
  // With weights such as halves and quarters nothing is rounded, and ties are common.
  return std::ldexp(size, bits) < 0x1p24 ? 0 : static_cast<float>(1.01 * roundings * size * 0x1p-24);
}

}  // namespace

template <class Lane>
Passes<Lane> plan_passes(const Separable& plan, const Tensor& in, TensorBuilder& out, Vectors vectors,
                         const Context& context) {
  Passes<Lane> passes{plan, in, out};
  const Dims ranks = list_rows_read(plan, passes.rows_read);
  const SpanCutter<Lane> cutter(plan.across, plan.in.depth, vectors);
  choose_way(passes, cutter, vectors);
  plan_down(passes, ranks);
  if (passes.way == AcrossWay::by_pixel || passes.way == AcrossWay::turned)
    passes.across = lane_taps<Lane>(plan.across, [&](Index x) { return x * plan.in.depth; });
  if (std::is_same_v<Lane, float> && out.dtype() == DType::uint8) passes.doubt = float32_doubt(plan);
  const Index width = strip_width(passes);
  passes.strips.resize(ceil_div(plan.out.width, width));
  context.unreported().for_chunks(plan.out.width, width, [&](Range columns) {
    passes.strips[columns.start / width] = strip_of(passes, cutter, columns, lanes_of(vectors, sizeof(Lane)));
  });
  return passes;
}
template Passes<std::int32_t> plan_passes(const Separable&, const Tensor&, TensorBuilder&, Vectors,
                                          const Context&);
template Passes<float> plan_passes(const Separable&, const Tensor&, TensorBuilder&, Vectors, const Context&);
template Passes<double> plan_passes(const Separable&, const Tensor&, TensorBuilder&, Vectors, const Context&);

}  // namespace fovea::simd
