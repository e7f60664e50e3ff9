#include "core/sampling/fixed_taps.h"

#include <algorithm>
#include <cmath>

namespace fovea {

namespace {

bool needs_split(const AxisTaps& axis) {
  return std::ranges::any_of(axis.taps, [](const Tap& tap) { return std::abs(tap.weight) >= 0x1p15; });
}

// What a weight adds to the low and the high entry, in their first or second half.
std::array<std::int32_t, 2> weight_halves(const Tap& tap, bool is_split, Index half) {
  const auto weight = static_cast<std::int32_t>(tap.weight);
  const auto placed = [&](std::int32_t part) { return (part & 0xffff) << (16 * half); };
  if (!is_split) return {placed(weight), 0};
  return {placed(weight & ((1 << simd::PairTaps::kLowBits) - 1)), placed(weight >> simd::PairTaps::kLowBits)};
}

}  // namespace

simd::PairTaps pair_taps(const AxisTaps& axis) {
  const bool is_split = needs_split(axis);
  simd::PairTaps pairs;
  for (Index x = 0; x < axis.outputs(); ++x) {
    pairs.first_pairs.push_back(axis.of(x).front().source / 2);
    pairs.starts.push_back(pairs.starts.back() + axis.of(x).back().source / 2 + 1 - pairs.first_pairs.back());
  }
  pairs.low.resize(pairs.starts.back());
  pairs.high.resize(is_split ? pairs.starts.back() : 0);
  for (Index x = 0; x < axis.outputs(); ++x) {
    for (const Tap& tap : axis.of(x)) {
      const Index at = pairs.starts[x] + tap.source / 2 - pairs.first_pairs[x];
      const auto [low, high] = weight_halves(tap, is_split, tap.source % 2);
      pairs.low[at] |= low;
      if (is_split) pairs.high[at] |= high;
    }
  }
  return pairs;
}

simd::WindowTaps window_taps(const AxisTaps& axis, Index depth) {
  constexpr Index kMostPairs = 6;
  constexpr Index kLongestRow = Index{1} << 16;
  constexpr std::uint32_t kZeros = 0x80008000;
  const Index pairs = ceil_div(axis.widest(), 2);
  const Index length = axis.outputs() * depth;
  if (pairs > kMostPairs || depth > 4 || length > kLongestRow || axis.inputs > 4 * axis.outputs()) return {};
  const bool is_split = needs_split(axis);
  // A last vector may start at any window.
  simd::WindowTaps windows{pairs, ceil_div(length, 4) * 4 + 16};
  const Index size = pairs * windows.stride;
  windows.starts.resize(size / 4);
  windows.picks.resize(size);
  windows.low.resize(size);
  windows.high.resize(is_split ? size : 0);
  std::vector<std::array<Index, 2>> sources(windows.stride);
  for (Index pair = 0; pair < pairs; ++pair) {
    const Index first = pair * windows.stride;
    for (Index x = 0; x < axis.outputs(); ++x) {
      const std::span<const Tap> taps = axis.of(x);
      // A tap that is not there repeats the last, and weighs 0.
      const auto tap_at = [&](Index i) {
        return i < std::ssize(taps) ? taps[i] : Tap{taps.back().source, 0};
      };
      const std::array two = {tap_at(2 * pair), tap_at(2 * pair + 1)};
      const std::array halves = {weight_halves(two[0], is_split, 0), weight_halves(two[1], is_split, 1)};
      for (Index element = x * depth, c = 0; c < depth; ++element, ++c) {
        sources[element] = {two[0].source * depth + c, two[1].source * depth + c};
        windows.low[first + element] = halves[0][0] | halves[1][0];
        if (is_split) windows.high[first + element] = halves[0][1] | halves[1][1];
      }
    }
    std::fill(sources.begin() + length, sources.end(), sources[length - 1]);
    for (Index four = 0; four < length; four += 4) {
      const Index start =
          std::min({sources[four][0], sources[four + 1][0], sources[four + 2][0], sources[four + 3][0]});
      windows.starts[(first + four) / 4] = static_cast<std::int32_t>(start);
      for (Index element = four; element < four + 4; ++element) {
        if (sources[element][1] - start >= 16) return {};
        windows.picks[first + element] =
            kZeros |
            static_cast<std::uint32_t>((sources[element][0] - start) | (sources[element][1] - start) << 16);
      }
    }
  }
  return windows;
}

}  // namespace fovea
