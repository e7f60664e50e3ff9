#pragma once

#include "core/op/op.h"

namespace fovea {

/// For a kernel whose sums can overflow on the way to a finite result, as they do over a mask of the lowest
/// float. Where one has, the results that are not finite become those of `reference`.
Kernel with_overflow_mended(Kernel fast);

}  // namespace fovea
