#pragma once

#include "core/base/context.h"
#include "core/op/param.h"
#include "core/placement/placement.h"
#include "core/tensor/tensor.h"

namespace fovea {

enum class LocationSource { grid, cloud, saliency };

/// Places and lengths are shares of the image's height and width.
struct LocationRecipe {
  LocationSource source = LocationSource::grid;
  Index count = 9;  ///< For each image.
  Seed seed{};
  double jitter = 0;  ///< How far a grid's point may stray, as a share of its cell.
  double centre_y = 0.5;
  double centre_x = 0.5;
  double deviation = 0.15;
  /// Weights of any size, for all images or for each. Channels are averaged.
  Tensor saliency;
  bool saliency_is_logits = false;
};

/// float32 places whose footprints are centred on the points.
Tensor generate_locations(const LocationRecipe& recipe, const Placing& placing, const Context& context = {});

}  // namespace fovea
