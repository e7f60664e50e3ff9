#pragma once

#include "core/sampling/passes.h"

namespace fovea::simd {

/// Cuts an axis's outputs into the steps of `SpanTaps`.
template <class Lane>
class SpanCutter {
 public:
  SpanCutter(const AxisTaps& axis, Index depth, Vectors vectors);

  /// False where one pixel's taps do not fit a span, or the processor has no such shuffle.
  bool is_possible() const { return reach_ >= 0; }
  Index rounds() const { return rounds_; }
  /// The elements that a step may read from its first on.
  Index room() const { return span_ + rounds_ * kTapsARound * depth_; }
  double steps_a_row() const;
  SpanTaps<Lane> taps(const ColumnBlock& strip) const;

 private:
  static constexpr Index kTapsARound = std::is_integral_v<Lane> ? 4 : 1;

  struct Step {
    Range columns;
    Range firsts;  ///< Holds the first tap of each.
  };
  Step step_from(Index column, Index stop) const;
  void weigh(std::span<const Tap> taps, Lane* weights) const;

  const AxisTaps& axis_;
  Index depth_;
  Index lanes_;
  Index span_;  ///< In elements.
  Index rounds_ = 0;
  int digits_ = 1;
  Index reach_ = -1;  ///< How far apart the first taps of a step may lie.
};

}  // namespace fovea::simd
