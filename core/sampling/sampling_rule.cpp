#include "core/sampling/sampling_rule.h"

#include <algorithm>
#include <cmath>

#include "core/base/memory.h"

namespace fovea {
namespace {

double rounded_position(double at, NearestRounding rounding) {
  switch (rounding) {
    case NearestRounding::round_prefer_floor: return std::ceil(at - 0.5);
    case NearestRounding::round_prefer_ceil: return std::floor(at + 0.5);
    case NearestRounding::ceil: return std::ceil(at);
    case NearestRounding::floor: break;
  }
  return std::floor(at);
}

class TapsBuilder {
 public:
  explicit TapsBuilder(const SamplingRule& rule) : rule_(rule), all_{rule.inputs} {
    const double reach = rule.kind == SamplingRule::Kind::covered
                             ? static_cast<double>(rule.inputs) / static_cast<double>(rule.outputs) / 2
                             : rule.filter.radius * rule.stretch;
    const double most =
        static_cast<double>(rule.outputs) * (rule.kind == SamplingRule::Kind::nearest
                                                 ? 1
                                                 : std::min(2 * reach + 2, static_cast<double>(rule.inputs)));
    require_memory((most + static_cast<double>(rule.outputs)) * sizeof(Tap), "size", "its weights");
    all_.taps.reserve(static_cast<std::size_t>(most));
    all_.starts.reserve(rule.outputs + 1);
  }

  void add_output(Index output, double at) {
    switch (rule_.kind) {
      case SamplingRule::Kind::nearest:
        add(static_cast<Index>(rounded_position(at, rule_.rounding)), 1);
        break;
      case SamplingRule::Kind::filtered: add_filtered(at); break;
      case SamplingRule::Kind::windowed: add_windowed(at); break;
      case SamplingRule::Kind::covered: add_covered(at, rule_.end(output)); break;
    }
    const auto own = all_.taps.begin() + all_.starts.back();
    double sum = 0;
    for (auto tap = own; tap != all_.taps.end(); ++tap) sum += tap->weight;
    for (auto tap = own; tap != all_.taps.end(); ++tap) tap->weight /= sum;
    all_.starts.push_back(std::ssize(all_.taps));
  }

  AxisTaps finish() { return std::move(all_); }

 private:
  void add(Index source, double weight) {
    const Index inside = std::clamp<Index>(source, 0, rule_.inputs - 1);
    if (weight == 0 || (inside != source && rule_.drops_outside)) return;
    if (std::ssize(all_.taps) == all_.starts.back() || all_.taps.back().source != inside)
      return all_.taps.push_back({inside, weight});
    all_.taps.back().weight += weight;
    if (all_.taps.back().weight == 0) all_.taps.pop_back();
  }

  void add_filtered(double at) {
    const double reach = rule_.filter.radius * rule_.stretch;
    for (auto source = static_cast<Index>(std::floor(at - reach)); static_cast<double>(source) <= at + reach;
         ++source)
      add(source, rule_.filter((static_cast<double>(source) - at) / rule_.stretch));
  }

  void add_windowed(double centre) {
    const double reach = rule_.filter.radius * rule_.stretch;
    const auto nearest = [](double position) { return static_cast<Index>(std::floor(position + 0.5)); };
    const Range window = Range{nearest(centre - reach), nearest(centre + reach)}.cut_to(rule_.inputs);
    for (Index source = window.start; source < window.stop; ++source)
      add(source, rule_.filter((static_cast<double>(source) - centre + 0.5) * (1 / rule_.stretch)));
  }

  void add_covered(double start, double stop) {
    // Rounding can leave an end a hair inside the next input.
    const double sliver = 0x1p-48 * stop;
    for (auto source = static_cast<Index>(start); source < rule_.inputs && static_cast<double>(source) < stop;
         ++source) {
      const double share =
          std::min(stop, static_cast<double>(source + 1)) - std::max(start, static_cast<double>(source));
      if (share > sliver) add(source, share);
    }
  }

  const SamplingRule& rule_;
  AxisTaps all_;
};

}  // namespace

AxisTaps taps_of(const SamplingRule& rule, std::vector<double>& positions, const Context& context) {
  TapsBuilder builder(rule);
  positions.reserve(rule.outputs);
  for (Index output = 0; output < rule.outputs; ++output) {
    if (output % kChunkElements == 0) context.check();
    builder.add_output(output, positions.emplace_back(rule.position(output)));
  }
  return builder.finish();
}

}  // namespace fovea
