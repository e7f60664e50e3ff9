#pragma once

#include "core/op/param.h"
#include "core/tensor/layout.h"

namespace fovea {

/// The row of the parameter table that every image op has.
Param layout_param();

/// `layout` for a new step on this data, where the default would not do.
Arguments starting_layout(const Spec& data);

}  // namespace fovea
