#pragma once

#include "core/op/op.h"

namespace fovea {

Op describe_l2_loss();

}  // namespace fovea
