#pragma once

#include "core/op/clues.h"

// Each family's part in `identify`, defined in the family's own folder.
namespace fovea {

enum class Distribution;

Identification identify_glimpse();
Identification identify_retina();
Identification identify_periodic();
Identification identify_shuffle();
Identification identify_fill(Distribution distribution);
Identification identify_lrn();

}  // namespace fovea
