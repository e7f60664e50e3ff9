#pragma once

#include "core/identify/recipe.h"
#include "core/offers/identification.h"
#include "core/tensor/difference.h"

namespace fovea {

/// A result from elsewhere, and what is known of how it was made.
struct Mystery {
  Tensor observed;
  Tensor input;  ///< The first input of whichever op is tried; null for a random fill.
  /// Further inputs by name, such as offsets. One without a name is each op's second.
  std::map<std::string, Tensor> others;
  Arguments fixed;
  const Op* op = nullptr;  ///< Null to try every op that has all these inputs and parameters.
  Range seeds = kUsualSeeds;
};

/// A chain that has been run and compared.
struct Finding {
  Recipe steps;
  Recipe in_usual_order;  ///< The same with each step in its own place, for setting beside another.
  std::string summary;
  Difference difference;
  bool excuses_noise = false;  ///< Some cells were judged by their range alone.

  const Move& main() const { return main_move(steps); }
};

struct Verdict {
  std::vector<Finding> matches;  ///< The shortest first.
  std::vector<Finding>
      nearest;         ///< Only when nothing matches, and only if it explains most of the difference.
  Lines notes;         ///< What the nearest leaves, causes that no chain reproduces, and what was searched.
  std::string advice;  ///< With several matches: what would tell them apart.
};

/// Refuses a fixed parameter that no op takes.
Verdict identify(const Mystery& mystery, const Context& context = {});

/// From `LO,HI`, both included.
Range parse_seeds(std::string_view text);

/// How `observed` is `input` under a scaling, a reversed axis, an axis order or a cast, if it is.
std::optional<std::string> plain_difference(const Tensor& input, const Tensor& observed,
                                            const Context& context = {});

}  // namespace fovea
