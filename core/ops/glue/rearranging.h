#pragma once

#include "core/op/call.h"
#include "core/tensor/index_map.h"

// Where each element of these ops' outputs comes from.
namespace fovea {

IndexMap slice_map(const Signature& signature);
IndexMap transpose_map(const Signature& signature);

}  // namespace fovea
