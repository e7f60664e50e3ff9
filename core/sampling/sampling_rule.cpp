#include "core/sampling/sampling_rule.h"

#include <algorithm>
#include <cmath>

#include "core/base/memory.h"

namespace fovea {
namespace {

// Without SSE4, std::floor takes several times as long.
Index floor_of(double value) {
  const auto whole = static_cast<Index>(value);
  return whole - (static_cast<double>(whole) > value ? 1 : 0);
}

Index rounded_position(double at, NearestRounding rounding) {
  switch (rounding) {
    case NearestRounding::round_prefer_floor: return -floor_of(0.5 - at);
    case NearestRounding::round_prefer_ceil: return floor_of(at + 0.5);
    case NearestRounding::ceil: return -floor_of(-at);
    case NearestRounding::floor: break;
  }
  return floor_of(at);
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
    if (is_plain_linear_ && add_neighbours(at)) return;
    switch (rule_.kind) {
      case SamplingRule::Kind::nearest: add(rounded_position(at, rule_.rounding), 1); break;
      case SamplingRule::Kind::filtered: add_filtered(at); break;
      case SamplingRule::Kind::windowed: add_windowed(at); break;
      case SamplingRule::Kind::covered: add_covered(at, rule_.end(output)); break;
    }
    const auto own = all_.taps.begin() + all_.starts.back();
    double sum = 0;
    for (auto tap = own; tap != all_.taps.end(); ++tap) sum += tap->weight;
    for (auto tap = own; sum != 1 && tap != all_.taps.end(); ++tap) tap->weight /= sum;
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

  // Away from the edges no two taps meet, which most outputs need not check for.
  template <class WeightOf>
  void add_each(Range sources, WeightOf weight_of) {
    if (sources.start < 0 || sources.stop > rule_.inputs) {
      for (Index source = sources.start; source < sources.stop; ++source) add(source, weight_of(source));
      return;
    }
    for (Index source = sources.start; source < sources.stop; ++source) {
      if (const double weight = weight_of(source); weight != 0) all_.taps.push_back({source, weight});
    }
  }

  // The commonest output, in a third of the time. False if it is at an edge or on a centre, or needs scaling.
  bool add_neighbours(double at) {
    const Index first = floor_of(at);
    const double lower = 1 - (at - static_cast<double>(first));
    const double upper = 1 - (static_cast<double>(first + 1) - at);
    if (first < 0 || first + 1 >= rule_.inputs || lower == 0 || upper == 0 || lower + upper != 1)
      return false;
    all_.taps.push_back({first, lower});
    all_.taps.push_back({first + 1, upper});
    all_.starts.push_back(all_.starts.back() + 2);
    return true;
  }

  void add_filtered(double at) {
    const double reach = rule_.filter.radius * rule_.stretch;
    add_each({floor_of(at - reach), floor_of(at + reach) + 1},
             [at, filter = rule_.filter, stretch = rule_.stretch](Index source) {
               const double distance = static_cast<double>(source) - at;
               return filter(stretch == 1 ? distance : distance / stretch);
             });
  }

  void add_windowed(double centre) {
    const double reach = rule_.filter.radius * rule_.stretch;
    add_each(Range{floor_of(centre - reach + 0.5), floor_of(centre + reach + 0.5)}.cut_to(rule_.inputs),
             [centre, filter = rule_.filter, shrink = 1 / rule_.stretch](Index source) {
               return filter((static_cast<double>(source) - centre + 0.5) * shrink);
             });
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
  bool is_plain_linear_ = rule_.kind == SamplingRule::Kind::filtered &&
                          rule_.filter.shape == Filter::Shape::triangle && rule_.stretch == 1;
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
