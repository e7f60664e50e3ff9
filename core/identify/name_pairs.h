#pragma once

#include "core/base/basics.h"
#include "core/base/text.h"
#include "core/tensor/shape.h"

namespace fovea {

/// For each of `b`, the position of its partner among `a`, or -1. Letter case and separators do not count,
/// nor does a prefix or an ending that one side puts on its names.
Dims pair_names(const Lines& a, const Lines& b);

}  // namespace fovea
