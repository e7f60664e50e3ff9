#include "core/offers/python_code.h"

#include <fmt/core.h>

#include "core/op/op.h"

namespace fovea {
namespace {

bool in_own_order(Framework framework, const ImageGeometry& geometry) {
  return geometry.channels_first == (framework == Framework::pytorch);
}

}  // namespace

PythonOffer no_python(const std::string& reason) {
  return {[reason](const Signature&, Framework) { return PythonCode{.missing = reason}; }};
}

std::string python_bool(bool value) { return value ? "True" : "False"; }

std::string python_float(double value) {
  const std::string text = Param::number_text(value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string python_module(Dialect dialect) {
  return std::array{"tf", "torch", "np"}[static_cast<int>(dialect)];
}

std::string python_reshaped(Dialect dialect, const std::string& array, const Dims& dims) {
  return fmt::format("{}.reshape({}, {})", python_module(dialect), array, index_text(dims));
}

std::string python_transposed(Dialect dialect, const std::string& array, const Dims& order) {
  if (dialect == Dialect::tensorflow) return fmt::format("tf.transpose({}, {})", array, index_text(order));
  return fmt::format("{}.{}({})", array, dialect == Dialect::pytorch ? "permute" : "transpose",
                     index_text(order));
}

std::string python_dtype(Framework framework, DType dtype) {
  return python_module(dialect_of(framework)) + "." + name_of(dtype);
}

DType working_type(const Signature& signature) {
  return signature.output.dtype == DType::float64 ? DType::float64 : DType::float32;
}

std::string python_images(Framework framework, const Signature& signature, int input,
                          const ImageGeometry& geometry) {
  std::string images = signature.op->inputs[input].name;
  if (signature.spec(input).shape.rank() != 4) {
    const auto& [n, h, w, c, channels_first] = geometry;
    images =
        python_reshaped(dialect_of(framework), images, channels_first ? Dims{n, c, h, w} : Dims{n, h, w, c});
  }
  if (in_own_order(framework, geometry)) return images;
  return python_transposed(dialect_of(framework), images,
                           geometry.channels_first ? Dims{0, 2, 3, 1} : Dims{0, 3, 1, 2});
}

Lines python_restore_layout(Framework framework, const Signature& signature, const ImageGeometry& geometry) {
  Lines lines;
  if (!in_own_order(framework, geometry)) {
    lines.push_back("output = " +
                    python_transposed(dialect_of(framework), "output",
                                      geometry.channels_first ? Dims{0, 3, 1, 2} : Dims{0, 2, 3, 1}));
  }
  if (signature.output.shape.rank() != 4) {
    lines.push_back("output = " +
                    python_reshaped(dialect_of(framework), "output", signature.output.shape.dims()));
  }
  return lines;
}

PythonCode python_gradient(Framework framework, PythonCode forward, const std::string& input,
                           const std::string& grad) {
  if (forward.lines.empty()) return forward;
  Lines& lines = forward.lines;
  if (framework == Framework::tensorflow) {
    for (std::string& line : lines) line.insert(0, "    ");
    lines.insert(lines.begin(),
                 {"with tf.GradientTape() as tape:", fmt::format("    tape.watch({})", input)});
    lines.push_back(fmt::format("output = tape.gradient(output, {}, {})", input, grad));
  } else {
    lines.insert(lines.begin(), input + ".requires_grad_()");
    lines.push_back(
        fmt::format("output, = torch.autograd.grad(output, {}, {}.reshape_as(output))", input, grad));
  }
  return forward;
}

}  // namespace fovea
