#pragma once

#include "core/placement/locations.h"

namespace fovea {

/// One way to mean some places, and where they then lie.
struct PlausibleConvention {
  Arguments arguments;
  std::vector<Footprint> footprints;  ///< Of the likeliest few in one image.
};

/// Those of the placement's conventions under which the places look like parts of the image, the likeliest
/// first. They agree with `fixed`, and no two give the same footprints.
std::vector<PlausibleConvention> plausible_conventions(const Op& op, const Arguments& arguments,
                                                       const Spec& data, const Tensor& stored,
                                                       const Reading& reading, Index image,
                                                       const Arguments& fixed = {});

}  // namespace fovea
