#pragma once

#include "core/sampling/patch_taps.h"
#include "core/tensor/image_geometry.h"
#include "core/tensor/tensor.h"

namespace fovea::simd {

/// What `next` reads is fetched meanwhile.
void sum_patch_taps(const Tensor& input, const ImageGeometry& images, const PatchTaps<float>& taps,
                    const PatchTaps<float>& next, const ImageGeometry& patches, TensorBuilder& out);
void sum_patch_taps(const Tensor& input, const ImageGeometry& images, const PatchTaps<double>& taps,
                    const PatchTaps<double>& next, const ImageGeometry& patches, TensorBuilder& out);

}  // namespace fovea::simd
