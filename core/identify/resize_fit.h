#pragma once

#include "core/identify/line_fit.h"
#include "core/identify/registration.h"
#include "core/ops/resize/settings.h"

namespace fovea {

/// What happens along one axis. A part that reaches past an end is padding.
struct AxisPlan {
  Index start = 0;    ///< Of the part of the source that is resized,
  Index length = 0;   ///< and its length.
  Index outputs = 0;  ///< What that is resized to.
  Index offset = 0;   ///< Where the target starts among those.
  bool is_flipped = false;

  // NOLINTNEXTLINE(modernize-use-nullptr): the 0 is in the comparison that the compiler writes.
  auto operator<=>(const AxisPlan&) const = default;
};

struct Geometry {
  std::array<AxisPlan, 2> axes;
  bool flips_first = false;  ///< If so, `start` counts in the flipped source.

  bool resizes() const { return axes[0].length != axes[0].outputs || axes[1].length != axes[1].outputs; }
  // NOLINTNEXTLINE(modernize-use-nullptr): the 0 is in the comparison that the compiler writes.
  auto operator<=>(const Geometry&) const = default;
};

/// One way to get the target from the source, and how well it does on a lattice of pixels.
struct ResizeFit {
  const ResizeSetting* setting = nullptr;
  Geometry geometry;
  double misfit = 1;
  Dims channels;  ///< The source's, for each of the target's.
  std::vector<LineFit> lines;
};

struct ResizeProblem {
  const Planes& source;
  const Planes& target;
  std::array<Range, 2> inner;  ///< The target without a border of one colour.
  std::vector<Dims> channel_orders;
  std::vector<const ResizeSetting*> settings;
  bool is_whole = false;  ///< Whether there can be no crop or flip.
};

/// The few that fit best, where the inner part shows one of these views. None if nothing fits at all.
std::vector<ResizeFit> fit_resizes(const ResizeProblem& problem, const std::vector<View>& views,
                                   const Context& context);

}  // namespace fovea
