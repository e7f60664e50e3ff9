#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "core/base/context.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// Statistics over the finite values; all are 0 when there are none.
struct Statistics {
  Index finite = 0;
  Index nans = 0;
  Index infinities = 0;
  double lo = 0;
  double hi = 0;
  // Wider than double, so that neither overflows for any float64 data.
  long double mean = 0;
  long double squared_deviations = 0;

  /// The population's.
  double deviation() const;
  void merge(const Statistics& other);
};

/// A tensor read as [groups, positions, channels].
struct Grouping {
  Index groups = 1;
  Index positions = 0;
  Index channels = 1;
  bool range_only = false;  ///< With one channel, leaves the mean and deviation out, which is quicker.
};

/// One entry for each channel of each group. Groups that `wanted` turns down are left empty.
std::vector<Statistics> grouped_statistics(const Tensor& tensor, Grouping grouping, const Context& context,
                                           const std::function<bool(Index group)>& wanted = {});

/// Kept in the context's cache, if it has one.
Statistics statistics_of(const Tensor& tensor, const Context& context = {});
Statistics statistics_of(const Tensor& tensor, Range positions, const Context& context);

/// The least and greatest finite element, exact even for 64-bit integers.
std::optional<std::pair<Scalar, Scalar>> exact_range(const Tensor& tensor, const Statistics& statistics);

/// Counts of the values in equal bins from `lo` to `hi`, both included.
struct Histogram {
  double lo = 0;
  double hi = 0;
  std::vector<Index> counts;
};

Histogram histogram_of(const Tensor& tensor, double lo, double hi, int bins, const Context& context = {});

/// Over the finite range, with whole numbers in bins of equal share.
Histogram histogram_of(const Tensor& tensor, const Statistics& statistics, const Context& context = {});

}  // namespace fovea
