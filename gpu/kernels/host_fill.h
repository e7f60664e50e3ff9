#pragma once

#include "core/ops/glimpse/glimpse_math.h"
#include "gpu/kernels/launch.h"

// In a wide integer type, the last bit of a normal or of an image's deviation is worth far more than 1, and
// the host's C library and a GPU round those differently. So there the host works both out.
namespace fovea::gpu {

struct HostFill {
  DeviceArray<FillRange> ranges;
  DeviceArray<float> draws;  ///< By `draw_index`; set only for the cells outside the image.
};

inline bool needs_host_fill(const GlimpseGeometry& geometry, DType dtype) {
  return geometry.noise == Noise::gaussian && !is_floating(dtype) && size_of(dtype) >= 4;
}

HostFill host_fill(const GlimpseGeometry& geometry, const Launch& call);

}  // namespace fovea::gpu
