#pragma once

#include "core/offers/python_code.h"
#include "core/op/op.h"
#include "core/tensor/layout.h"

// What the descriptors of ops that sample patches from images share. Their inputs are the images, the places
// and, for a gradient, `grad`.
namespace fovea {

Param patch_size_param();
/// `size` and `layout` for a new step: `most` each way on a photo, and less on smaller data.
Arguments starting_patch_size(const Spec& data, Index most);

/// Settles the layout, and refuses images with no pixel.
ImageGeometry sampled_images(const Signature& signature, std::optional<Layout>& layout);
/// The axes before the last `place_rank` of the places. The first counts the images, unless there is only
/// one.
Shape patch_axes(std::string_view input, const Shape& places, int place_rank, Index images);
Spec patches_spec(const Signature& signature, const Shape& axes, ImageGeometry images,
                  std::array<Index, 2> size);
/// Wider for integers, since an error is in proportion to the values, and theirs run to hundreds.
std::optional<Tolerance> sampling_tolerance(const Signature& signature);

/// The gradient op's descriptor, less its kernels and explanation.
Op patch_gradient_op(Op forward, const Lines& wrt);

/// Finishes code whose `output` is the patches as the framework has them, for an op or its gradient.
PythonCode python_patches(Framework framework, const Signature& signature, const ImageGeometry& images,
                          PythonCode code);

}  // namespace fovea
