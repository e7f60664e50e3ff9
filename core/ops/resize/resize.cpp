#include "core/ops/resize/resize.h"

#include <cmath>

#include "core/base/error.h"
#include "core/offers/identification.h"
#include "core/offers/libraries.h"
#include "core/offers/settings.h"
#include "core/offers/sizing.h"
#include "core/op/layout_param.h"
#include "core/op/overflow.h"
#include "core/op/run.h"
#include "core/ops/resize/explain.h"
#include "core/ops/resize/parameters.h"
#include "core/ops/resize/resize_plan.h"
#include "core/ops/resize/resize_python.h"

namespace fovea {
namespace {

Shape resized_tokens(ResizeOptions& options, const Shape& input) {
  if (!input.has_rank()) return {};
  if (input.rank() != 2 && input.rank() != 3)
    refuse("layout", "got tokens; input has shape {}, and tokens need [N,T,C] or [T,C]", input.text());
  Dims dims = input.dims();
  Index& tokens = dims[dims.size() - 2];
  if (tokens == kUnknown) return input;
  if (tokens == 0) refuse("input", "has shape {}, with no token to resize", input.text());
  const auto side = static_cast<Index>(std::sqrt(static_cast<double>(tokens)));
  const auto [height, width] = options.grid.emplace(options.grid.value_or(std::array{side, side}));
  if (height * width > tokens)
    refuse("grid", "got {},{}, which is {} cells; input has only {} tokens", height, width, height * width,
           tokens);
  const Index cells = multiply_dims(options.size[0], options.size[1], "size");
  tokens = cells == kUnknown ? kUnknown : tokens - height * width + cells;
  return Shape(dims);
}

Spec resize_shape(Signature& signature) {
  auto& options = signature.options<ResizeOptions>();
  settle_convention(options);
  const Spec& input = signature.spec(0);
  const DType dtype = resized_type(options, input.dtype);
  if (options.layout == Layout::tokens) return {dtype, resized_tokens(options, input.shape)};
  if (options.grid) refuse("grid", "belongs to the layout tokens");
  options.layout = resolve_layout(input.shape, options.layout, "input");
  ImageGeometry images = resized_images(signature);
  if (images.height == 0 || images.width == 0)
    refuse("input", "has shape {}, with no pixel to resize", input.shape.text());
  images.height = options.size[0];
  images.width = options.size[1];
  Spec output = image_spec(dtype, Shape({images.images}), images);
  if (dtype == input.dtype) output.white = input.white;
  return output;
}

Spec resize_grad_shape(Signature& signature) {
  const Spec resized = resize_shape(signature);
  const Spec& grad = signature.spec(1);
  grad.shape.merge_with(resized.shape, "grad", "the output of resize");
  const Layout layout = signature.options<ResizeOptions>().layout.value();
  const Shape shape =
      layout == Layout::tokens ? signature.spec(0).shape : with_layout_rank(signature.spec(0).shape, layout);
  return {calculated_type(grad.dtype), shape, shape.rank() == 4 ? resized.axes : ImageAxes::unknown};
}

// `[N,T,C]` with a grid's worth of tokens after a few others, and more channels than an image has.
bool looks_like_tokens(const Spec& data) {
  constexpr Index kMostPrefix = 8;
  if (data.shape.rank() != 3 || data.axes != ImageAxes::unknown || data.shape[0] != 1 || data.shape[2] < 8 ||
      data.shape[1] == data.shape[2])
    return false;
  const auto side = static_cast<Index>(std::sqrt(static_cast<double>(data.shape[1])));
  return side >= 7 && data.shape[1] - side * side <= kMostPrefix;
}

Arguments starting_resize(const Spec& data) {
  if (looks_like_tokens(data)) return {{"size", "16,16"}, {"layout", "tokens"}, {"method", "cubic"}};
  const ImageGeometry images =
      image_geometry(data.shape, resolve_layout(data.shape, guess_layout(data), "input"));
  const Index shorter = std::max<Index>(1, std::min(images.height, images.width));
  const auto [height, width] =
      size_with_shorter_side({1, std::max<Index>(1, images.height), std::max<Index>(1, images.width)},
                             shorter > 256 ? 224 : std::max<Index>(1, shorter * 2 / 3));
  Arguments arguments = starting_layout(data);
  arguments["size"] = fmt::format("{},{}", height, width);
  return arguments;
}

std::vector<Arguments> revealing_resizes(const Dims& /*data*/) {
  std::vector<Arguments> settings;
  for (const Arguments& setting : every_resize_setting()) {
    for (const char* size : {"4,5", "13,7"}) settings.emplace_back(setting)["size"] = size;
  }
  return settings;
}

Call resize_of_first_image(const Call& call) {
  const ImageGeometry images = resized_images(call);
  Dims dims = call.inputs[0].dims();
  if (images.images > 1) dims[0] = 1;
  return make_call(*call.op, {call.inputs[0].view(dims)}, call.arguments());
}

Tensor resized_image(const Call& call, const Tensor& output) {
  Index prefix = 0;
  ImageGeometry image = resized_images(call, &prefix);
  image.height = call.options<ResizeOptions>().size[0];
  image.width = call.options<ResizeOptions>().size[1];
  const Spec spec = image_spec(output.dtype(), Shape(Dims()), image);
  return output.view(spec.shape.dims(), prefix * image.channels).described_as(spec);
}

// Cancelling weights leave an error in proportion to the values, which for integers run to hundreds.
std::optional<Tolerance> resize_tolerance(const Signature& signature) {
  const ResizeMethod method = signature.options<ResizeOptions>().method;
  if (signature.op->forward.empty() &&
      (method == ResizeMethod::nearest || method == ResizeMethod::nearest_exact))
    return Tolerance();
  if (is_floating(signature.specs.back()->dtype) || !is_floating(signature.output.dtype)) return std::nullopt;
  return Tolerance{1e-5, 1e-4};
}

Op resize_op(const char* name, const char* summary) {
  return {.name = name,
          .family = "resizing",
          .summary = summary,
          .inputs = {{"input", "The images, [N,H,W,C]."}},
          .params = resize_params(),
          .default_options = ResizeOptions{},
          .reference =
              [](const Call& call, TensorBuilder& out, const Context& context) {
                resample_plainly(plan_resize(call, context).sums, call.inputs.back(), out, context);
              },
          .cpu = with_overflow_mended([](const Call& call, TensorBuilder& out, const Context& context) {
            resample_quickly(plan_resize(call, context).sums, call.inputs.back(), out, context);
          }),
          .tolerance = {1e-5, 1e-5},
          .special_tolerance = resize_tolerance,
          .explain = explain_resize,
          .feeds = resize_feeds,
          .starting_arguments = starting_resize,
          .trial_data = {PatternKind::zone_plate, {1, 96, 96, 1}},
          .follow_change = follow_resize_change,
          .offers = {resize_python(), SettingsOffer{revealing_resizes}}};
}

Op describe_resize() {
  Op op = resize_op("resize", "Resizes images exactly as one of seven libraries does.");
  op.definition =
      "Each output pixel is a weighted sum of a few input pixels, along each row and then down each column. "
      "The "
      "convention decides where the sample lies, its kernel, the edge, and how uint8 is rounded. `nearest` "
      "keeps any "
      "type. Otherwise floats keep theirs, uint8 stays uint8 under `pillow`, `opencv` and `torch`, and all "
      "else gives "
      "float32. Integer results are the same on every backend.";
  op.example = "--input=@zone_plate:1,32,32,1 --size=12,12 --convention=pillow --method=cubic";
  op.shape_rule = resize_shape;
  op.sized_by = "size";
  op.offers.insert(
      op.offers.end(),
      {resize_taps_offer(),
       SizingOffer{"size", [](const Signature& signature) { return resized_images(signature); }},
       LibrariesOffer{"convention", resize_of_first_image, resized_image},
       // Its search, with the steps around it, is core/identify/pipelines.cpp.
       Identification{.telling_input =
                          "noise in uint8, resized down and up by ratios that are no whole numbers"}});
  return op;
}

Op describe_resize_grad() {
  Op op = resize_op("resize_grad", "The gradient of resize for its input.");
  op.definition =
      "The same taps, transposed, with no rounding to uint8. `grad` is shaped as the output of `resize`; the "
      "result is shaped as `input` and typed by `grad`.";
  op.example = "--input=@ramp:1,6,6,1 --size=4,4 --method=cubic --grad=@ones:1,4,4,1";
  op.inputs[0].shape_only = true;
  op.inputs.push_back({"grad", "The gradient of the resized images.", InputKind::gradient});
  op.forward = "resize";
  op.wrt = {"input"};
  op.shape_rule = resize_grad_shape;
  return op;
}

}  // namespace

std::vector<Op> resize_ops() { return {describe_resize(), describe_resize_grad()}; }

Tensor resize(const Tensor& input, const ResizeOptions& options, const Context& context) {
  return run_with_options<describe_resize>({input}, options, context);
}

Tensor resize_grad(const Tensor& input, const Tensor& grad, const ResizeOptions& options,
                   const Context& context) {
  return run_with_options<describe_resize_grad>({input, grad}, options, context);
}

}  // namespace fovea
