#pragma once

#include <span>

#include "core/identify/recipe.h"

namespace fovea {

/// A value of a guess, and the observed one at the same place.
struct ValuePair {
  double in = 0;
  double out = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): the 0 is in the comparison that the compiler writes.
  auto operator<=>(const ValuePair&) const = default;
};

/// One list a channel.
using ChannelPairs = std::vector<std::vector<ValuePair>>;

/// The least-squares line through the finite pairs.
struct LineFit {
  double count = 0;
  double mean_in = 0;
  double mean_out = 0;
  double squares_in = 0;  ///< About the means.
  double squares_out = 0;
  double slope = 0;
  double squares_left = 0;

  /// If the errors are `relative`, as those of a final rounding are, small values count for more.
  explicit LineFit(std::span<const ValuePair> pairs, bool relative = false);

  double shift() const { return mean_out - slope * mean_in; }
  /// How much more another line leaves.
  double excess(double other_slope, double other_shift) const;
};

/// What a line for each channel leaves, as a share of the observed values' deviation; 1 if they have none.
double unexplained_share(const ChannelPairs& channels);

/// Without the pairs that lie far from the line through most.
ChannelPairs without_outliers(ChannelPairs channels);

/// How far a scaling may be from the best, and still fit.
struct Latitude {
  double unit = 0;   ///< The rounding of its constants.
  double slack = 0;  ///< The share by which its squared error may pass the least.
  bool relative = false;
};

/// The roundest scaling that fits about as well as the best. Nothing if the pairs are too few.
std::optional<Scaling> roundest_scaling(ChannelPairs channels, bool is_photo, Latitude latitude);

}  // namespace fovea
