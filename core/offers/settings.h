#pragma once

#include <functional>

#include "core/op/call.h"

namespace fovea {

/// Of an op whose parameters reveal little when they are varied one at a time.
struct SettingsOffer {
  /// Whole sets of arguments to test it with, on data of this shape. Some may not fit.
  std::function<std::vector<Arguments>(const Dims& data)> revealing;
};

}  // namespace fovea
