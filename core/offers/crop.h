#pragma once

#include <functional>

#include "core/op/call.h"
#include "core/tensor/box.h"

namespace fovea {

/// Of an op that keeps a block of its main input.
struct CropOffer {
  std::function<Box(const Signature&)> kept;
  /// The arguments that keep this block instead.
  std::function<Arguments(const Signature&, const Box&)> keeping;
};

}  // namespace fovea
