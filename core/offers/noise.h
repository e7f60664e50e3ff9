#pragma once

#include "core/op/op.h"

namespace fovea {

/// Of an op that can fill its output with noise, which no gradient follows and no other library repeats.
struct NoiseOffer {
  Arguments turning_it_off;
};

inline Arguments without_noise(const Op& op, Arguments arguments) {
  if (const auto* noise = op.offer<NoiseOffer>()) {
    for (const auto& [name, text] : noise->turning_it_off) arguments[name] = text;
  }
  return arguments;
}

}  // namespace fovea
