#include "core/ops/resize/resize_python.h"

#include <fmt/format.h>

#include <map>

#include "core/op/op.h"
#include "core/ops/resize/resize_plan.h"
#include "core/ops/resize/settings.h"

namespace fovea {
namespace {

// The snippet's pieces for one call, in a library whose arrays have NumPy's methods unless it is a framework.
class ResizeSnippet {
 public:
  explicit ResizeSnippet(const Signature& signature)
      : signature_(signature),
        options_(signature.options<ResizeOptions>()),
        arguments_(signature.arguments()),
        images_(resized_images(signature, &prefix_)),
        is_gradient_(!signature.op->forward.empty()) {}

  PythonCode in_framework(Framework framework) const {
    const bool is_tensorflow =
        options_.convention == ResizeConvention::tf1 || options_.convention == ResizeConvention::tf2;
    if (framework == Framework::tensorflow ? !is_tensorflow : options_.convention != ResizeConvention::torch)
      return {.missing = "This framework's resize is another convention's."};
    if (is_gradient_ && is_tensorflow && options_.method == ResizeMethod::area)
      return {.missing = "TensorFlow has no gradient for its area resize."};
    PythonCode code = is_tensorflow ? tensorflow_call() : torch_call();
    wrap(code, !is_tensorflow, is_tensorflow ? Dialect::tensorflow : Dialect::pytorch);
    return is_gradient_ ? python_gradient(framework, code, "input", "grad") : with_equals(code);
  }

  PythonCode with_equals(PythonCode code) const {
    constexpr Index kLongestCompared = 8192;
    if (std::max({options_.size[0], options_.size[1], images_.height, images_.width}) > kLongestCompared)
      return code;
    const Lines equals = equal_settings(signature_);
    code.lines.insert(code.lines.begin(),
                      equals.empty() ? "# No other library gives exactly these values at this size and type."
                                     : "# The same values come from " + one_of(equals) + ".");
    return code;
  }

  PythonCode with_arrays() const {
    if (is_gradient_)
      return {.missing = "See the framework that the convention names, if that has gradients."};
    PythonCode code;
    switch (options_.convention) {
      case ResizeConvention::pillow: code = pillow_call(); break;
      case ResizeConvention::opencv: code = opencv_call(); break;
      case ResizeConvention::jax: code = jax_call(); break;
      case ResizeConvention::onnx: code = onnx_call(); break;
      case ResizeConvention::torch:
        code = torch_call();
        code.setup = {"import torch", "import torch.nn.functional as F"};
        code.lines.insert(code.lines.begin(), "images = torch.tensor(images)");
        code.lines.emplace_back("output = output.numpy()");
        break;
      default:
        code = tensorflow_call();
        code.setup = {"import tensorflow as tf"};
        code.lines.emplace_back("output = output.numpy()");
    }
    wrap(code,
         options_.convention == ResizeConvention::torch || options_.convention == ResizeConvention::onnx,
         Dialect::numpy);
    return with_equals(code);
  }

 private:
  std::string method_as(const std::map<std::string, std::string>& names) const {
    const std::string& method = arguments_.at("method");
    return names.contains(method) ? names.at(method) : method;
  }

  std::string size_text() const { return fmt::format("({}, {})", options_.size[0], options_.size[1]); }
  std::string turned_size_text() const { return fmt::format("({}, {})", options_.size[1], options_.size[0]); }

  // uint8 where the result is, and otherwise float32, or float64 for a library that has it.
  DType library_type(bool has_float64) const {
    if (signature_.output.dtype == DType::uint8) return DType::uint8;
    return has_float64 ? working_type(signature_) : DType::float32;
  }

  PythonCode torch_call() const {
    const std::string mode =
        method_as({{"linear", "bilinear"}, {"cubic", "bicubic"}, {"nearest_exact", "nearest-exact"}});
    const std::string more =
        mode.starts_with("bi")
            ? fmt::format(", align_corners={}, antialias={}",
                          python_bool(options_.coordinates == ResizeCoordinates::align_corners),
                          python_bool(options_.antialias == true))
            : "";
    if (mode == "area" && signature_.output.dtype == DType::uint8) {
      return {.lines =
                  {"# PyTorch has no area resize of uint8. Where a mean is a half, the rounding will differ.",
                   fmt::format("output = F.interpolate(images, {}, mode=\"area\").round()", size_text())},
              .works_in = DType::float64};
    }
    PythonCode code{
        .lines = {fmt::format("output = F.interpolate(images, {}, mode=\"{}\"{})", size_text(), mode, more)},
        .works_in = library_type(true)};
    if (options_.antialias == true && options_.size[1] == 1 && code.works_in != DType::uint8)
      code.lines.insert(
          code.lines.begin(),
          "# PyTorch's antialiased resize to a width of 1 leaves its own rule, so the result will differ.");
    return code;
  }

  PythonCode tensorflow_call() const {
    if (options_.convention == ResizeConvention::tf2) {
      return {.lines = {fmt::format(
                  "output = tf.image.resize(images, {}, \"{}\", antialias={})", size_text(),
                  method_as({{"linear", "bilinear"}, {"cubic", "bicubic"}, {"lanczos", "lanczos3"}}),
                  python_bool(options_.antialias == true))},
              .works_in = DType::float32};
    }
    const std::string more =
        options_.method == ResizeMethod::area
            ? ""
            : fmt::format(", align_corners={}, half_pixel_centers={}",
                          python_bool(options_.coordinates == ResizeCoordinates::align_corners),
                          python_bool(options_.coordinates == ResizeCoordinates::half_pixel));
    return {.lines = {fmt::format("output = tf.raw_ops.Resize{}(images=images, size={}{})",
                                  method_as({{"nearest", "NearestNeighbor"},
                                             {"linear", "Bilinear"},
                                             {"cubic", "Bicubic"},
                                             {"area", "Area"}}),
                                  size_text(), more)},
            .works_in = DType::float32};
  }

  // Pillow has no float colours, and would weigh four channels by alpha.
  PythonCode pillow_call() const {
    const std::string call = fmt::format(".resize({}, Image.Resampling.{})", turned_size_text(),
                                         method_as({{"nearest", "NEAREST"},
                                                    {"linear", "BILINEAR"},
                                                    {"cubic", "BICUBIC"},
                                                    {"area", "BOX"},
                                                    {"lanczos", "LANCZOS"}}));
    PythonCode code{.setup = {"from PIL import Image"}, .works_in = library_type(false)};
    code.lines = code.works_in == DType::uint8 && images_.channels == 3
                     ? Lines{"output = np.stack([Image.fromarray(image)" + call + " for image in images])"}
                     : Lines{"output = np.array([[np.array(Image.fromarray(plane)" + call + ")",
                             "                    for plane in image.transpose(2, 0, 1)] for image in "
                             "images]).transpose(0, 2, 3, 1)"};
    return code;
  }

  PythonCode opencv_call() const {
    const std::string how = method_as({{"nearest", "NEAREST"},
                                       {"linear", "LINEAR"},
                                       {"cubic", "CUBIC"},
                                       {"area", "AREA"},
                                       {"lanczos", "LANCZOS4"}});
    const std::string call = fmt::format("{}, interpolation=cv2.INTER_{})", turned_size_text(), how);
    PythonCode code{.setup = {"import cv2"}, .works_in = library_type(true)};
    code.lines = images_.channels > 1 && images_.channels <= 4
                     ? Lines{"output = np.stack([cv2.resize(image, " + call + " for image in images])"}
                     : Lines{"output = np.array([[cv2.resize(plane, " + call,
                             "                    for plane in image.transpose(2, 0, 1)] for image in "
                             "images]).transpose(0, 2, 3, 1)"};
    if (code.works_in == DType::uint8 && how != "NEAREST" && how != "LINEAR")
      code.lines.insert(
          code.lines.begin(),
          "# OpenCV rounds this method on the way, so some values can be 1 from Fovea's exact ones.");
    return code;
  }

  PythonCode jax_call() const {
    return {.lines = {fmt::format(
                "output = np.array(jax.image.resize(images, ({}, {}, {}, {}), \"{}\", antialias={}))",
                images_.images, options_.size[0], options_.size[1], images_.channels,
                method_as({{"lanczos", "lanczos3"}}), python_bool(options_.antialias == true))},
            .setup = {"import jax"},
            .works_in = DType::float32};
  }

  PythonCode onnx_call() const {
    std::string more;
    if (options_.rounding) more += fmt::format(", nearest_mode=\"{}\"", arguments_.at("rounding"));
    if (options_.cubic_a) more += ", cubic_coeff_a=" + python_float(*options_.cubic_a);
    if (options_.antialias == true && options_.method != ResizeMethod::nearest) more += ", antialias=1";
    if (options_.exclude_outside == true &&
        (options_.method == ResizeMethod::cubic || more.ends_with("antialias=1")))
      more += ", exclude_outside=1";
    PythonCode code{
        .lines =
            {R"(node = helper.make_node("Resize", ["x", "", "", "sizes"], ["y"],)",
             fmt::format(R"(    mode="{}", coordinate_transformation_mode="{}"{}))", arguments_.at("method"),
                         arguments_.at("coordinates"), more),
             fmt::format(R"(sizes = helper.make_tensor("sizes", TensorProto.INT64, [4], [{}, {}, {}, {}]))",
                         images_.images, images_.channels, options_.size[0], options_.size[1]),
             R"(x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * 4) for name in "xy"))",
             R"(graph = helper.make_graph([node], "resize", [x], [y], [sizes]))",
             R"(model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9))",
             R"(output, = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": images}))"},
        .setup = {"import onnxruntime", "from onnx import TensorProto, helper"},
        .works_in = DType::float32};
    if (options_.coordinates == ResizeCoordinates::asymmetric &&
        options_.rounding == NearestRounding::round_prefer_ceil)
      code.lines.insert(code.lines.begin(),
                        "# ONNX Runtime leaves the rule at some ties, where the result will differ.");
    return code;
  }

  // From `input` to `images` in the library's order, and from its `output` to the op's.
  void wrap(PythonCode& code, bool wants_channels_first, Dialect dialect) const {
    const auto& [n, h, w, c, channels_first] = images_;
    const bool has_tokens = options_.layout == Layout::tokens;
    const bool turns = wants_channels_first != channels_first;
    const Dims to_library = channels_first ? Dims{0, 2, 3, 1} : Dims{0, 3, 1, 2};
    const Dims from_library = channels_first ? Dims{0, 3, 1, 2} : Dims{0, 2, 3, 1};
    std::string images = has_tokens ? fmt::format("input[..., {}:, :]", prefix_) : "input";
    if (signature_.spec(0).shape.rank() != 4)
      images = python_reshaped(dialect, images, channels_first ? Dims{n, c, h, w} : Dims{n, h, w, c});
    code.lines.insert(code.lines.begin(),
                      "images = " + (turns ? python_transposed(dialect, images, to_library) : images));
    if (turns) code.lines.push_back("output = " + python_transposed(dialect, "output", from_library));
    if (!has_tokens) return;
    const std::string cells = python_reshaped(
        dialect, "output", signature_.spec(0).shape.rank() == 3 ? Dims{n, -1, c} : Dims{-1, c});
    constexpr std::array kJoins = {"tf.concat", "torch.cat", "np.concatenate"};
    code.lines.push_back(fmt::format("output = {}([input[..., :{}, :], {}], -2)",
                                     kJoins[static_cast<int>(dialect)], prefix_, cells));
  }

  const Signature& signature_;
  const ResizeOptions& options_;
  Arguments arguments_;
  Index prefix_ = 0;
  ImageGeometry images_;
  bool is_gradient_;
};

}  // namespace

PythonOffer resize_python() {
  return {[](const Signature& signature, Framework framework) {
            return ResizeSnippet(signature).in_framework(framework);
          },
          [](const Signature& signature) { return ResizeSnippet(signature).with_arrays(); }};
}

}  // namespace fovea
