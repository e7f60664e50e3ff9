#pragma once

#include "core/offers/generators.h"
#include "core/tensor/statistics.h"

namespace fovea {

/// One tile for each variation of a fill. A tile's rows run along the fill's last axis.
struct DrawSheet {
  Tensor tiles;
  std::vector<Variation> variations;
  Lines labels;
  std::vector<Histogram> histograms;  ///< Of the whole fills, for a sheet of frameworks.
};

/// The first rows and columns of the same seed and shape in each framework.
DrawSheet draws_in_every_framework(const Call& call, const Context& context);

/// 1 for each element that a change gives another value at the same index, and 0 for one that stays.
DrawSheet what_changes_the_draws(const Call& call, const Context& context);

}  // namespace fovea
