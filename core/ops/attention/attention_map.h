#pragma once

#include <optional>

#include "core/base/context.h"
#include "core/tensor/tensor.h"

namespace fovea {

enum class Heads { each, mean, max, min };

struct AttentionMapOptions {
  std::optional<std::array<Index, 2>> grid;
  std::optional<Index> prefix;
  Index query = 0;
  Index layer = -1;
  Heads heads = Heads::each;
  bool rollout = false;
};

Tensor attention_map(const Tensor& weights, const AttentionMapOptions& options = {},
                     const Context& context = {});

}  // namespace fovea
