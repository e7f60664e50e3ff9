#pragma once

#include "core/sampling/patch_taps.h"
#include "core/tensor/image_geometry.h"
#include "core/tensor/tensor.h"

namespace fovea::simd {

/// For square taps, on images whose channels are planes of `Lane`s.
template <class Lane>
void sum_plane_taps(const Tensor& input, const ImageGeometry& images, const PatchTaps<Lane>& taps,
                    const PatchTaps<Lane>& next, const ImageGeometry& patches, TensorBuilder& out);

}  // namespace fovea::simd
