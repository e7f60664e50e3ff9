#pragma once

#include "core/placement/placement.h"

// Paths of unequal length come padded with NaN. An op refuses NaN, so a step masks those places.
namespace fovea {

/// Whether all of a place's numbers are NaN.
bool is_padding(const Place& place, const Placing& placing);

/// Gives the op a finite place for each that pads the end of a path, and blanks its part of the result or of
/// the upstream gradient. A NaN anywhere else is left for the op to refuse.
void mask_padding(Call& call);

}  // namespace fovea
