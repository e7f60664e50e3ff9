#pragma once

#include "core/element/tolerance.h"
#include "core/identify/recipe.h"

namespace fovea {

/// Padding that the observed tensor has. Whether it came before or after a scaling is still open.
struct Border {
  Dims before;
  Dims after;
  std::vector<double> values;  ///< As observed, one a channel.
};

/// Steps that may give the observed values, but for a scaling, a border, the order of the axes and a cast.
struct Trial {
  Recipe steps;
  Tolerance tolerance;           ///< Of their result.
  std::optional<Layout> layout;  ///< Of their result, if it is images.
  std::optional<Dims> order;     ///< Of the axes, if it is known.
  std::optional<Border> border;
  /// Where the steps round to integers, a value this near a tie may have gone either way. `unrounded` are the
  /// same steps with that rounding as a cast, if it is none already.
  double tie_reach = 0;
  Recipe unrounded;
  double oddness = 1;  ///< How much nearer than others it must be, to be named as the nearest.
  std::string kind;    ///< Of matches of one kind, only the best is kept.
  /// Takes cells that are unseeded noise from the observed tensor. Optional.
  std::function<Tensor(const Tensor& result)> excuse_noise;
};

}  // namespace fovea
