#pragma once

#include <cstddef>
#include "core/base/context.h"

namespace fovea {

/// One axis of a copy, with its strides in elements.
struct CopyAxis {
  Index extent = 1;
  Index from = 0;
  Index to = 0;
};

/// Without axes of one element, and with those joined that follow on from each other on both sides.
std::vector<CopyAxis> joined_axes(const std::vector<CopyAxis>& axes);

/// Copies a block of elements of so many `bytes`. The axes come in the order of the target, outermost first.
void copy_strided(const std::vector<CopyAxis>& axes, Index bytes, const std::byte* from, std::byte* to,
                  const Context& context);

}  // namespace fovea
