#pragma once

#include "core/base/context.h"
#include "core/placement/placement.h"
#include "core/tensor/tensor.h"

// What a run of glimpses says of the policy that chose them.
namespace fovea {

/// A location counts as stuck when it lies this share of the image from an edge or nearer, or outside.
inline constexpr double kBorderShare = 0.01;

struct Visits {
  Tensor counts;  ///< int64 `[H,W]`: how many footprints cover each pixel. The finest level counts.
  Index locations = 0;
  double fill_share = 0;    ///< Of the output's cells, over all levels.
  double border_share = 0;  ///< Of the locations.
};

/// Which of a range of glimpses count; all, if it is empty.
using GlimpseFilter = std::function<bool(Index glimpse)>;

Visits count_visits(const Placing& placing, const Tensor& places, Range glimpses, const Context& context = {},
                    const GlimpseFilter& counts_it = {});

/// One image as far as some of its glimpses show it.
struct Seen {
  Tensor image;  ///< With the three image axes of the output.
  Tensor marks;  ///< Marks the cells that no glimpse covers.
  double share = 0;
  Range glimpses;
  Tensor levels;  ///< uint8 `[H,W]`: the finest level that covers each pixel.
};

/// Lays the op's `output` for `glimpses` back onto the image: the finest level on top, and then the latest.
/// `earlier` may be of the same output; if it has the first of these glimpses, only the rest are added.
Seen rebuild_seen(const Placing& placing, const Tensor& places, const Tensor& output, Range glimpses,
                  const Seen& earlier = {}, const Context& context = {}, const GlimpseFilter& counts_it = {});

}  // namespace fovea
