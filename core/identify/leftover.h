#pragma once

#include "core/base/context.h"
#include "core/element/tolerance.h"
#include "core/tensor/layout.h"

namespace fovea {

/// What is known of the two tensors whose difference is described.
struct LeftoverHints {
  Tolerance tolerance;
  std::optional<Layout> layout;  ///< If they are images.
  double level = 0;              ///< What one level of a photo is worth in them, if they came from one.
};

/// One sentence on where and how `observed` differs from `guessed`, which has its shape.
std::string describe_leftover(const Tensor& guessed, const Tensor& observed, const LeftoverHints& hints,
                              const Context& context);

}  // namespace fovea
