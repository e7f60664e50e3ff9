#pragma once

#include <functional>

#include <string>

#include "core/op/call.h"
#include "core/tensor/image_geometry.h"

namespace fovea {

enum class Framework { tensorflow, pytorch };
/// Whose arrays a line of Python works on.
enum class Dialect { tensorflow, pytorch, numpy };

constexpr Dialect dialect_of(Framework framework) {
  return framework == Framework::tensorflow ? Dialect::tensorflow : Dialect::pytorch;
}

/// Python that takes each input from a framework tensor of its name and leaves the result in `output`.
struct PythonCode {
  Lines lines;
  Lines setup;                     ///< Goes before the inputs are made.
  std::optional<DType> works_in;   ///< The type that the inputs must be cast to.
  bool needs_session = false;      ///< For code that only TensorFlow 1 runs.
  std::string missing;             ///< With no lines: why the framework cannot do this.
  bool gives_result_type = false;  ///< Whether `output` has it already, despite `works_in`.
};

struct PythonOffer {
  std::function<PythonCode(const Signature&, Framework)> code;
  /// The same on NumPy's arrays, with whichever library has the op; `setup` imports that. Optional, and it
  /// may leave a call to `code` by giving nothing.
  std::function<PythonCode(const Signature&)> with_arrays;
};

// Pieces that the ops' Python snippets share.

/// For an op that no framework has.
PythonOffer no_python(const std::string& reason);
std::string python_bool(bool value);
/// Always with a point or exponent.
std::string python_float(double value);
/// "tf", "torch" or "np".
std::string python_module(Dialect dialect);
std::string python_reshaped(Dialect dialect, const std::string& array, const Dims& dims);
std::string python_transposed(Dialect dialect, const std::string& array, const Dims& order);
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
