#pragma once

#include "core/offers/identification.h"

// Both need the boxes.
namespace fovea {

Identification identify_roi_align();
Identification identify_crop_and_resize();

}  // namespace fovea
