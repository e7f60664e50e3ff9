#pragma once

#include <map>
#include <vector>

#include "core/op/op.h"
#include "core/tensor/difference.h"

namespace fovea {

/// A result from elsewhere, and what is known of how it was made.
struct Mystery {
  Tensor observed;
  Tensor input;  ///< The first input of whichever op is tried; null for a random fill.
  std::map<std::string, Tensor> others;  ///< Further inputs by name, such as offsets.
  Arguments fixed;
  const Op* op = nullptr;  ///< Null to try every op that has all these inputs and parameters.
};

/// A candidate that has been run and compared.
struct Finding {
  Call call;
  std::string summary;
  Difference difference;
  bool excuses_noise = false;  ///< Some cells were judged by their range alone.
};

struct Verdict {
  std::vector<Finding> matches;  ///< Best first.
  std::vector<Finding> nearest;  ///< Only when nothing matches.
  Lines notes;                   ///< Causes that no single op reproduces.
  std::string advice;            ///< With several matches: what would tell them apart.
};

/// Refuses a fixed parameter that no op takes.
Verdict identify(const Mystery& mystery, const Context& context = {});

}  // namespace fovea
