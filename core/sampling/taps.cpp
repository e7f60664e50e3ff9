#include "core/sampling/taps.h"

#include <algorithm>
#include <numeric>

namespace fovea {

Index AxisTaps::widest() const {
  Index most = 0;
  for (Index output = 0; output < outputs(); ++output) most = std::max(most, std::ssize(of(output)));
  return most;
}

AxisTaps AxisTaps::transposed() const {
  AxisTaps readers{outputs(), std::vector<Tap>(taps.size()), Dims(inputs + 1, 0)};
  for (const Tap& tap : taps) ++readers.starts[tap.source + 1];
  std::partial_sum(readers.starts.begin(), readers.starts.end(), readers.starts.begin());
  Dims next = readers.starts;
  for (Index output = 0; output < outputs(); ++output) {
    for (const Tap& tap : of(output)) readers.taps[next[tap.source]++] = {output, tap.weight};
  }
  return readers;
}

std::vector<Range> source_runs(std::span<const Tap> taps) {
  std::vector<Range> runs;
  for (const Tap& tap : taps) {
    if (runs.empty() || runs.back().stop < tap.source) runs.push_back({tap.source});
    runs.back().stop = tap.source + 1;
  }
  return runs;
}

}  // namespace fovea
