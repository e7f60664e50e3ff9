#pragma once

namespace fovea::test {

/// Adds two ops that the program knows nothing of. `turned_crop(input, poses, gain)` takes the nearest pixels
/// of square, turned footprints (y, x, side, angle) on one image, and scales each channel by its gain.
/// `turned_crop_grad` differentiates for `input` or `gain`.
void add_turned_crop();

}  // namespace fovea::test
