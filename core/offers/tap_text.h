#pragma once

#include <functional>

#include "core/sampling/taps.h"
#include "core/tensor/layout.h"

// What explanations say of the taps of one sample.
namespace fovea {

/// "0.25·12 + 0.75·16".
std::string terms_text(std::span<const Tap> taps, const std::function<double(Index)>& value_at);
/// Sums along each row and then down, says so in `steps`, and gives the sum.
double add_sum_steps(std::span<const Tap> down, std::span<const Tap> across,
                     const std::function<double(Index y, Index x)>& value_at, Lines& steps);
/// The elements under the taps, which rise, in the image and channel of `plane`.
std::vector<Box> boxes_of_taps(const Dims& dims, const ImageGeometry& images, Pixel plane,
                               std::span<const Tap> down, std::span<const Tap> across);

}  // namespace fovea
