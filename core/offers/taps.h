#pragma once

#include <functional>

#include "core/op/call.h"
#include "core/sampling/taps.h"
#include "core/tensor/image_geometry.h"

namespace fovea {

/// How one output element weighs the inputs along one axis. Their centres are 0, 1 and so on.
struct AxisSample {
  double position = 0;
  Index first = 0;
  std::vector<double> weights;  ///< From the input `first` on.
  /// The weight of an input at any position, away from the edges; empty for one that is only copied.
  std::function<double(double)> kernel;
  double reach = 0.5;
};

/// For taps that rise.
inline AxisSample axis_sample_of(double position, std::span<const Tap> taps) {
  AxisSample sample{position, taps.front().source,
                    std::vector<double>(taps.back().source - taps.front().source + 1)};
  for (const Tap& tap : taps) sample.weights[tap.source - sample.first] += tap.weight;
  return sample;
}

struct Sample {
  Pixel pixel;  ///< The image and channel that it is taken from.
  AxisSample down;
  AxisSample across;
};

/// Of an op whose output pixels are weighted sums of the rows and columns of its main input.
struct TapsOffer {
  /// Nothing where the input is not laid out as images.
  std::function<std::optional<ImageGeometry>(const Signature&)> images;
  /// Nothing for an element that is no sample.
  std::function<std::optional<Sample>(const Call&, const Dims& at)> sample;
  /// For each row, and for each column, whether any output reads it. Optional, for an op that samples a whole
  /// image evenly.
  std::function<std::array<std::vector<bool>, 2>(const Call&)> read;
};

}  // namespace fovea
