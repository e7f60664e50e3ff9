#pragma once

#include <string>

#include "core/op/call.h"
#include "core/op/offers.h"
#include "core/tensor/image_geometry.h"

// Pieces that the ops' Python snippets share.
namespace fovea {

std::string python_bool(bool value);
/// Always with a point or exponent.
std::string python_float(double value);
std::string python_dtype(Framework framework, DType dtype);

/// The type that a calculating op works in.
DType working_type(const Signature& signature);

/// An expression for input `input` as rank-4 images in the framework's own order.
std::string python_images(Framework framework, const Signature& signature, int input,
                          const ImageGeometry& geometry);

/// Lines that bring `output` from the framework's own order to the signature's order and shape.
Lines python_restore_layout(Framework framework, const Signature& signature, const ImageGeometry& geometry);

/// Wraps forward code so that `output` is the gradient for `input`, given the tensor `grad`.
PythonCode python_gradient(Framework framework, PythonCode forward, const std::string& input,
                           const std::string& grad);

}  // namespace fovea
