#include "core/sampling/span_taps.h"

#include <algorithm>
#include "core/sampling/weight_quads.h"

namespace fovea::simd {

template <class Lane>
SpanCutter<Lane>::SpanCutter(const AxisTaps& axis, Index depth, Vectors vectors)
    : axis_(axis),
      depth_(depth),
      lanes_(vectors.bytes / Index{sizeof(Lane)}),
      span_(std::is_integral_v<Lane> ? 2 * vectors.bytes : 2 * lanes_) {
  if (depth > lanes_ || (std::is_integral_v<Lane> && !vectors.sums_quads)) return;
  Index extent = 1;
  for (Index x = 0; x < axis.outputs(); ++x) {
    if (!axis.of(x).empty())
      extent = std::max(extent, axis.of(x).back().source + 1 - axis.of(x).front().source);
  }
  rounds_ = ceil_div(extent, kTapsARound);
  if (std::is_integral_v<Lane>) digits_ = bytes_of_weights(axis);
  if (digits_ <= 3) reach_ = span_ / depth - (std::is_integral_v<Lane> ? kTapsARound : extent);
}

template <class Lane>
typename SpanCutter<Lane>::Step SpanCutter<Lane>::step_from(Index column, Index stop) const {
  Step step{{column, column}};
  for (Index used = depth_; used <= lanes_ && step.columns.stop < stop; used += depth_, ++step.columns.stop) {
    const std::span<const Tap> taps = axis_.of(step.columns.stop);
    if (taps.empty()) continue;
    const Range firsts = step.firsts.joined({taps[0].source, taps[0].source + 1});
    if (firsts.size() > reach_ + 1) break;
    step.firsts = firsts;
  }
  return step;
}

template <class Lane>
double SpanCutter<Lane>::steps_a_row() const {
  // Steps are much alike, so a few from the middle tell.
  const Index outputs = axis_.outputs();
  const Range sample = Range{outputs / 2 - 32, outputs / 2 + 32}.cut_to(outputs);
  Index count = 0;
  Index x = sample.start;
  for (; x < sample.stop; x = step_from(x, outputs).columns.stop) ++count;
  return static_cast<double>(count * outputs) / static_cast<double>(x - sample.start);
}

// Into each lane of one pixel.
template <class Lane>
void SpanCutter<Lane>::weigh(std::span<const Tap> taps, Lane* weights) const {
  const Index lanes = lanes_;
  const Index depth = depth_;
  const Index first = taps[0].source;
  const auto put = [&](Index vector, Lane entry) {
    Lane* to = weights + vector * lanes;
    // Most pixels are too short for a loop of unknown length to pay.
    if (depth > 4) return void(std::fill_n(to, depth, entry));
    to[0] = to[depth - 1] = to[depth / 2] = to[(depth - 1) / 2] = entry;
  };
  if constexpr (std::is_integral_v<Lane>) {
    for_weight_quads(
        taps, [first](const Tap& tap) { return tap.source - first; },
        [&, digits = digits_](Index round, const std::array<std::int32_t, 3>& entries) {
          for (int digit = 0; digit < digits; ++digit) put(round * digits + digit, entries[digit]);
        });
  } else {
    for (const Tap& tap : taps) put(tap.source - first, static_cast<Lane>(tap.weight));
  }
}

template <class Lane>
SpanTaps<Lane> SpanCutter<Lane>::taps(const ColumnBlock& strip) const {
  std::vector<Step> steps;
  steps.reserve(strip.columns.size() * depth_ / lanes_ * 2);
  for (Index x = strip.columns.start; x < strip.columns.stop; x = steps.back().columns.stop)
    steps.push_back(step_from(x, strip.columns.stop));
  const Index a_step = rounds_ * digits_ * lanes_;
  SpanTaps<Lane> spans{rounds_, digits_};
  spans.steps.reserve(steps.size());
  spans.picks.assign(steps.size() * lanes_, 0);
  spans.weights.assign(steps.size() * a_step, 0);
  // A lane of bytes picks its channel of four neighbours.
  const Index each = std::is_integral_v<Lane> ? 0x01010101 : 1;
  const Index neighbours = std::is_integral_v<Lane> ? 0x03020100 * depth_ : 0;
  for (Index i = 0; const Step& step : steps) {
    spans.steps.push_back(
        {static_cast<std::int32_t>(std::max<Index>(0, step.firsts.start * depth_ - strip.read.start)),
         static_cast<std::int32_t>((step.columns.start - strip.columns.start) * depth_)});
    spans.widest_step = std::max(spans.widest_step, step.firsts.size());
    for (Index x = step.columns.start, lane = 0; x < step.columns.stop; ++x, lane += depth_) {
      const std::span<const Tap> taps = axis_.of(x);
      if (taps.empty()) continue;
      for (Index c = 0; c < depth_; ++c)
        spans.picks[i * lanes_ + lane + c] = static_cast<std::int32_t>(
            ((taps[0].source - step.firsts.start) * depth_ + c) * each + neighbours);
      weigh(taps, &spans.weights[i * a_step + lane]);
    }
    ++i;
  }
  return spans;
}

template class SpanCutter<std::int32_t>;
template class SpanCutter<float>;
template class SpanCutter<double>;

}  // namespace fovea::simd
