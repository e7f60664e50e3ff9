#pragma once

#include <functional>

#include "core/base/context.h"
#include "core/sampling/filter.h"
#include "core/sampling/taps.h"

namespace fovea {

enum class NearestRounding { round_prefer_floor, round_prefer_ceil, floor, ceil };

/// How the outputs of one axis weigh its inputs.
struct SamplingRule {
  enum class Kind {
    nearest,   ///< The one input that the position rounds to.
    filtered,  ///< The filter about the position, where the inputs' centres are 0, 1 and so on.
    windowed,  ///< The same where their edges are, and cut to a window of whole inputs, as Pillow has it.
    covered,   ///< The share of each input that lies between `position` and `end`.
  };

  Index inputs = 0;
  Index outputs = 0;
  Kind kind = Kind::filtered;
  /// Called for rising outputs, from 0.
  std::function<double(Index output)> position;
  std::function<double(Index output)> end;
  /// For people: `position`, with `{i}`, `{n}` and `{m}` for the output, the inputs and the outputs.
  std::string formula;

  NearestRounding rounding = NearestRounding::floor;
  bool counts_from_edge =
      false;  ///< For nearest: whether the first input spans 0 to 1, and is not centred on 0.
  Filter filter;
  double stretch = 1;          ///< Widens the filter, against aliasing.
  bool drops_outside = false;  ///< Otherwise taps past the edge repeat it.
};

/// The weights of each output sum to 1. `positions` gets each output's.
AxisTaps taps_of(const SamplingRule& rule, std::vector<double>& positions, const Context& context);

}  // namespace fovea
