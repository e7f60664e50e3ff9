#include "core/ops/lrn/lrn.h"

#include "core/base/error.h"
#include "core/offers/profile.h"
#include "core/offers/python_code.h"
#include "core/op/layout_param.h"
#include "core/op/run.h"
#include "core/ops/lrn/descriptors.h"
#include "core/ops/lrn/explain.h"
#include "core/ops/lrn/kernels.h"

namespace fovea {
namespace {

bool uses_radius(const std::any& options) {
  return std::any_cast<const LrnOptions&>(options).convention == LrnConvention::tf;
}

std::vector<Param> lrn_params() {
  constexpr Index kWidest = std::numeric_limits<std::int32_t>::max();
  Param layout = layout_param();
  layout.default_note = "nhwc; nchw under onnx and torch, except for an image file";
  return {
      bind_param(&LrnOptions::convention, {.name = "convention",
                                           .kind = ParamKind::choice,
                                           .help = "Whose definition to follow. onnx and torch divide alpha "
                                                   "by size, and lean an even window opposite ways.",
                                           .choices = {"tf", "onnx", "torch"},
                                           .enum_name = "LrnConvention"}),
      bind_param(&LrnOptions::depth_radius, {.name = "depth_radius",
                                             .help = "Under tf: how far the window reaches on each side.",
                                             .default_note = "5",
                                             .min = 0,
                                             .max = kWidest,
                                             .applies = uses_radius}),
      bind_param(&LrnOptions::size, {.name = "size",
                                     .help = "Under onnx and torch: the window's width.",
                                     .default_note = "required there",
                                     .min = 1,
                                     .max = kWidest,
                                     .applies = std::not_fn(uses_radius)}),
      bind_param(&LrnOptions::bias, {.name = "bias",
                                     .kind = ParamKind::real,
                                     .help = "Added to the scaled sum of squares; PyTorch calls it k."}),
      bind_param(&LrnOptions::alpha, {.name = "alpha",
                                      .kind = ParamKind::real,
                                      .help = "Scales the sum of squares.",
                                      .default_note = "1; 0.0001 under onnx and torch"}),
      bind_param(&LrnOptions::beta, {.name = "beta",
                                     .kind = ParamKind::real,
                                     .help = "The exponent.",
                                     .default_note = "0.5; 0.75 under onnx and torch"}),
      bind_param(&LrnOptions::layout, layout),
  };
}

void fill_in_convention(LrnOptions& options) {
  const bool tf = options.convention == LrnConvention::tf;
  if (tf && options.size) refuse("size", "belongs to the onnx and torch conventions; tf takes depth_radius");
  if (!tf && options.depth_radius)
    refuse("depth_radius", "belongs to the tf convention; onnx and torch take size");
  if (!tf && !options.size)
    refuse("size", "is required under onnx and torch; it takes an integer of at least 1");
  if (tf) options.depth_radius = options.depth_radius.value_or(5);
  options.alpha = options.alpha.value_or(tf ? 1 : 1e-4);
  options.beta = options.beta.value_or(tf ? 0.5 : 0.75);
}

// Fills in the options, and gives the forward output.
Spec normalised_spec(Signature& signature) {
  auto& options = signature.options<LrnOptions>();
  fill_in_convention(options);
  const int data = signature.op->main_input();
  const Spec& x = signature.spec(data);
  const bool channels_last = options.convention == LrnConvention::tf || x.axes == ImageAxes::image_file;
  options.layout = resolve_layout(x.shape, options.layout, signature.op->inputs[data].name,
                                  channels_last ? Layout::nhwc : Layout::nchw);
  const ImageGeometry geometry = lrn_geometry(signature);
  return image_spec(calculated_type(x.dtype), Shape({geometry.images}), geometry);
}

Spec lrn_grad_shape(Signature& signature) {
  Spec merged = normalised_spec(signature);
  const Layout layout = signature.options<LrnOptions>().layout.value();
  const Shape own = with_layout_rank(signature.spec(1).shape, layout);
  Shape seen;
  for (const int input : {0, 1, 2}) {
    if (!signature.specs[input]) continue;
    const std::string& name = signature.op->inputs[input].name;
    Shape shape = signature.spec(input).shape;
    if (shape.has_rank() && shape.rank() == own.rank()) {
      const ImageGeometry geometry = image_geometry(shape, layout);
      shape = image_spec(merged.dtype, Shape({geometry.images}), geometry).shape;
    }
    seen = shape.with_rank(4, name).merge_with(seen, name,
                                               input == 1 ? "input_grads" : "input_grads and input_image");
    merged.dtype = widest_type(merged.dtype, signature.spec(input).dtype);
  }
  merged.shape = seen.merge_with(merged.shape, "input_grads", "input_image");
  return own.rank() == 4 ? merged : Spec{merged.dtype, own};
}

// Keeps the window's width and the axes; numbers that were never set take the new convention's defaults.
void follow_lrn_convention(const Signature& before, const std::string& changed, Arguments& arguments) {
  if (changed != "convention") return;
  const auto& old = before.options<LrnOptions>();
  const Index size = old.size.value_or(2 * old.depth_radius.value_or(0) + 1);
  arguments.emplace("layout", name_of(old.layout.value()));
  const bool tf = arguments[changed] == "tf";
  arguments.erase(tf ? "size" : "depth_radius");
  arguments[tf ? "depth_radius" : "size"] = std::to_string(tf ? size / 2 : size);
}

PythonCode lrn_python(const Signature& signature, Framework framework) {
  const auto& options = signature.options<LrnOptions>();
  const LrnRule rule = lrn_rule(signature);
  const ImageGeometry geometry = lrn_geometry(signature);
  const int data = signature.op->main_input();
  const bool gradient = !signature.op->forward.empty();
  const bool given_y = gradient && signature.specs[2];
  const auto images = [&](int input) { return python_images(framework, signature, input, geometry); };
  const Index size = options.size.value_or(2 * options.depth_radius.value_or(0) + 1);
  PythonCode code{.works_in = working_type(signature)};
  if (framework == Framework::tensorflow) {
    if (size % 2 == 0) return {.missing = "TensorFlow's window always has an odd width."};
    code.works_in = DType::float32;
    code.lines = {
        fmt::format("settings = dict(depth_radius={}, bias={}, alpha={}, beta={})", size / 2,
                    python_float(rule.bias), python_float(rule.a), python_float(rule.beta)),
        "output = " +
            (given_y ? images(2) : fmt::format("tf.raw_ops.LRN(input={}, **settings)", images(data)))};
    if (gradient)
      code.lines.push_back(fmt::format(
          "output = tf.raw_ops.LRNGrad(input_grads={}, input_image={}, output_image=output, **settings)",
          images(0), images(1)));
  } else {
    if (given_y) return {.missing = "PyTorch takes no output_image; leave it out to compare."};
    // An even ONNX window leans the other way, which reversing the channels undoes.
    const char* flip = options.convention == LrnConvention::onnx && size % 2 == 0 ? ".flip(1)" : "";
    const double alpha = options.size ? options.alpha.value() : rule.a * static_cast<double>(size);
    code.lines = {fmt::format("output = F.local_response_norm({}{}, {}, alpha={}, beta={}, k={}){}",
                              images(data), flip, size, python_float(alpha), python_float(rule.beta),
                              python_float(rule.bias), flip)};
  }
  for (const std::string& line : python_restore_layout(framework, signature, geometry))
    code.lines.push_back(line);
  return gradient && framework == Framework::pytorch
             ? python_gradient(framework, code, "input_image", "input_grads")
             : code;
}

Op lrn_op(std::string name, std::string summary) {
  return {.name = std::move(name),
          .family = "normalisation",
          .summary = std::move(summary),
          .params = lrn_params(),
          .default_options = LrnOptions{},
          .reference = lrn_reference,
          .cpu = lrn_cpu,
          .explain = explain_lrn,
          .feeds = lrn_feeds,
          .starting_arguments = starting_layout,
          .trial_data = {PatternKind::random, {1, 4, 4, 24}},
          .follow_change = follow_lrn_convention,
          .offers = {PythonOffer{lrn_python}, ProfileOffer{lrn_profile}}};
}

}  // namespace

Op describe_lrn() {
  Op op = lrn_op("lrn", "Divides each value by a power of the energy in its neighbouring channels.");
  op.definition =
      "`y[c] = x[c]·s[c]^-beta`, with `s[c] = bias + a·Σ x[j]²` over the channel window of `c`, cut at the "
      "ends. "
      "`a` is `alpha` under `tf`, and `alpha/size` under `onnx` and `torch`. The output has the input's "
      "shape, at rank 4.";
  op.example = "--input=@random:1,8,2,2 --convention=torch --size=5";
  op.inputs = {{"input", "The feature maps, of rank 4."}};
  op.shape_rule = normalised_spec;
  op.offers.emplace_back(identify_lrn());
  op.tolerance = {1e-5, 1e-6};
  return op;
}

Op describe_lrn_grad() {
  Op op = lrn_op("lrn_grad", "The gradient of lrn for its input.");
  op.definition =
      "`dx[k] = g[k]·s[k]^-beta - 2·a·beta·x[k]·Σ g[j]·y[j]/s[j]`, summed over every `j` whose window holds "
      "`k`. "
      "The inputs' shapes must agree, and the result is shaped as `input_image`.";
  op.example = "--input-grads=@ones:1,2,2,8 --input-image=@random:1,2,2,8 --depth-radius=2";
  op.inputs = {{"input_grads", "g, the gradient of lrn's output.", InputKind::gradient},
               {.name = "input_image", .help = "x, the input of lrn.", .forward_name = "input"},
               {.name = "output_image",
                .help = "y, the output of lrn; calculated when left out.",
                .is_optional = true}};
  op.wrt = {"input"};
  op.forward = "lrn";
  op.shape_rule = lrn_grad_shape;
  op.tolerance = {1e-5, 4e-6};
  return op;
}

std::vector<Op> lrn_ops() { return {describe_lrn(), describe_lrn_grad()}; }

Tensor lrn(const Tensor& input, const LrnOptions& options, const Context& context) {
  return run_with_options<describe_lrn>({input}, options, context);
}

Tensor lrn_grad(const Tensor& input_grads, const Tensor& input_image, const Tensor& output_image,
                const LrnOptions& options, const Context& context) {
  return run_with_options<describe_lrn_grad>({input_grads, input_image, output_image}, options, context);
}

}  // namespace fovea
