#include "core/ops/glimpse/glimpse.h"

#include <bit>

#include <cmath>
#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/offers/noise.h"
#include "core/offers/python_code.h"
#include "core/offers/traffic.h"
#include "core/op/layout_param.h"
#include "core/op/run.h"
#include "core/ops/glimpse/descriptors.h"
#include "core/ops/glimpse/explain.h"
#include "core/ops/glimpse/glimpse_placement.h"
#include "core/ops/glimpse/kernels.h"
#include "core/ops/glimpse/windows.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

template <class Options>
constexpr bool kHasScales = std::is_same_v<Options, RetinaOptions>;

template <class Options>
std::vector<Param> glimpse_params() {
  return {
      bind_param(&Options::size, {.name = "size",
                                  .kind = ParamKind::size,
                                  .help = "The height and width of each glimpse.",
                                  .required = true,
                                  .may_be_unknown = true,
                                  .min = 1,
                                  .max = std::numeric_limits<std::int32_t>::max()}),
      bind_param(
          &Options::convention,
          {.name = "convention",
           .kind = ParamKind::choice,
           .help =
               "How offsets are read. tf1 is the ExtractGlimpse op. tf2 is today's tf.image.extract_glimpse; "
               "the two agree when offsets are normalized and centered. ram is the PyTorch recurrent "
               "attention model, with offsets as (x, y).",
           .choices = {"tf1", "tf2", "ram"},
           .enum_name = "Convention"}),
      bind_param(&Options::normalized, {.name = "normalized",
                                        .kind = ParamKind::flag,
                                        .help = "Offsets are shares of the image's extent, not pixels."}),
      bind_param(&Options::centered,
                 {.name = "centered",
                  .kind = ParamKind::flag,
                  .help = "Offsets count from the image's centre, not its top left corner."}),
      bind_param(&Options::noise, {.name = "noise",
                                   .kind = ParamKind::choice,
                                   .help = "What fills the cells outside the image.",
                                   .default_note = "uniform; zero under ram",
                                   .choices = {"zero", "uniform", "gaussian"},
                                   .enum_name = "Noise"}),
      bind_param(&Options::seed, {.name = "seed", .kind = ParamKind::seed, .help = "The seed of the fill."}),
      bind_param(&Options::layout, layout_param()),
  };
}

// The axes of the output that count glimpses.
Shape glimpse_axes(const Shape& offsets, Index images) {
  if (!offsets.has_rank()) return {};
  const int rank = offsets.rank();
  if (rank < 1 || rank > 3 || !merge_dims(offsets[rank - 1], 2)) {
    refuse("offsets", "has shape {}; it needs [N,2], [N,K,2] or, for one image, [K,2] or [2]",
           offsets.text());
  }
  Dims axes(offsets.dims().begin(), offsets.dims().end() - 1);
  if (axes.empty()) axes = {1};
  if (images == 1) return Shape(axes);
  const std::optional<Index> first = merge_dims(axes[0], images);
  if (!first)
    refuse("offsets", "has shape {0}, and there are {1} images; it needs [{1},2] or [{1},K,2]",
           offsets.text(), images);
  axes[0] = *first;
  return Shape(axes);
}

template <class Options>
Spec glimpse_shape(Signature& signature) {
  auto& options = signature.options<Options>();
  if (options.convention == Convention::ram && !(options.normalized && options.centered)) {
    refuse(options.normalized ? "centered" : "normalized",
           "is false; the ram convention takes only offsets that are normalized and centered");
  }
  const Spec& input = signature.spec(kImages);
  options.layout = resolve_layout(input.shape, options.layout, "input");
  options.noise =
      options.noise.value_or(options.convention == Convention::ram ? Noise::zero : Noise::uniform);
  ImageGeometry shape = image_geometry(input.shape, *options.layout);
  shape.height = options.size[0];
  shape.width = options.size[1];
  const Shape axes = glimpse_axes(signature.spec(kOffsets).shape, shape.images);
  if constexpr (kHasScales<Options>) {
    return image_spec(calculated_type(input.dtype), axes.concatenate(Shape({options.scales})), shape);
  }
  return image_spec(input.dtype, axes, shape);
}

Index glimpse_bytes_read(const Call& call) {
  const GlimpseGeometry geometry = glimpse_geometry(call);
  const GlimpseGeometry widest = geometry.level(geometry.scales - 1);
  const Tensor& images = call.inputs[kImages];
  Index pixels = 0;
  for (const Window& window : all_windows(widest, call.inputs[kOffsets], {})) {
    // Noise follows the statistics of the whole image.
    if (geometry.noise != Noise::zero && !window.is_inside(geometry.in)) return images.byte_size();
    const Window inside = window.cut_to(geometry.in);
    pixels += inside.rows.size() * inside.columns.size();
  }
  return pixels * geometry.in.channels * size_of(images.dtype());
}

void require_finite_offsets(const Call& call, const Context& context) {
  const Tensor& offsets = call.inputs[kOffsets];
  context.for_chunks(offsets.size(), kChunkElements, [&](Range chunk) {
    for (Index i = chunk.start; i < chunk.stop; ++i) {
      if (std::isfinite(operand(offsets, i))) continue;
      refuse("offsets", "element {} is {}; every offset must be finite",
             index_text(unflatten(offsets.dims(), i)), offsets.flat_at(i).text());
    }
  });
}

// The noise is never stored, but drawing more of it than could be stored would take hours.
void check_retina(const Call& call, const Context& context) {
  require_finite_offsets(call, context);
  const GlimpseGeometry geometry = glimpse_geometry(call);
  if (geometry.noise == Noise::zero) return;
  const ImageGeometry widest = geometry.level(geometry.scales - 1).glimpses;
  require_memory(4.0 * static_cast<double>(widest.height) * static_cast<double>(widest.width) *
                     static_cast<double>(widest.channels),
                 "scales", fmt::format("the noise for one {}×{} window", widest.height, widest.width));
}

// The normal behind a gaussian fill is a float32 in every element type, and backends round it differently.
std::optional<Tolerance> gaussian_tolerance(const Signature& signature) {
  const DType dtype = signature.output.dtype;
  if (glimpse_geometry(signature).noise != Noise::gaussian) return std::nullopt;
  return is_floating(dtype) ? scaled_tolerance({1e-5, 1e-5}, dtype == DType::float64 ? DType::float32 : dtype)
                            : Tolerance{0, 1};
}

Arguments starting_glimpse(const Spec& data, Index shrink) {
  const Layout layout = resolve_layout(data.shape, guess_layout(data), "input");
  const ImageGeometry in = image_geometry(data.shape, layout);
  const auto side = static_cast<Index>(
      std::bit_floor<std::uint64_t>(std::clamp<Index>(std::min(in.height, in.width) / shrink, 2, 512)));
  return with_window_size(starting_layout(data), side, side);
}

void follow_convention(const Signature& /*before*/, const std::string& changed, Arguments& arguments) {
  if (changed != "convention" || arguments[changed] != "ram") return;
  arguments.erase("normalized");
  arguments.erase("centered");
}

PythonCode glimpse_python(const Signature& signature, Framework framework) {
  if (framework == Framework::pytorch)
    return {.missing =
                "PyTorch has no glimpse op; its attention models pad and slice, as the ram convention does."};
  const GlimpseGeometry geometry = glimpse_geometry(signature);
  const Coordinates coordinates = geometry.coordinates;
  if (coordinates.convention == Convention::ram)
    return {.missing = "TensorFlow has only the tf1 and tf2 conventions."};
  std::string images = python_images(framework, signature, kImages, geometry.in);
  const Index copies = geometry.glimpses_of(0).size();
  if (copies != 1) images = fmt::format("tf.repeat({}, {}, axis=0)", images, copies);
  PythonCode code{.works_in = DType::float32};
  if (geometry.noise != Noise::zero)
    code.lines = {"# TensorFlow's fill has no seed, so cells outside the image will differ."};
  code.lines.insert(
      code.lines.end(),
      {fmt::format("output = tf.raw_ops.ExtractGlimpse{}(",
                   coordinates.convention == Convention::tf2 ? "V2" : ""),
       fmt::format("    input={}, size=[{}, {}], offsets={},", images, geometry.glimpses.height,
                   geometry.glimpses.width,
                   signature.spec(kOffsets).shape.rank() == 2 ? "offsets" : "tf.reshape(offsets, [-1, 2])"),
       fmt::format("    normalized={}, centered={}, uniform_noise=False, noise=\"{}\")",
                   python_bool(coordinates.normalized), python_bool(coordinates.centered),
                   signature.arguments()["noise"])});
  for (const std::string& line : python_restore_layout(framework, signature, geometry.in))
    code.lines.push_back(line);
  return code;
}

template <class Options>
Op glimpse_op(const char* name, const char* summary) {
  Op op{.name = name,
        .family = "glimpses",
        .summary = summary,
        .inputs = {{"input", "The images, [N,H,W,C]."},
                   {.name = "offsets",
                    .help = "Where to look: [N,2], [N,K,2] or, for one image, [K,2].",
                    .kind = InputKind::places,
                    .starting_values = starting_offsets}},
        .params = glimpse_params<Options>(),
        .default_options = Options{},
        .shape_rule = glimpse_shape<Options>,
        .check_values = require_finite_offsets,
        .sized_by = "size",

        .feeds = glimpse_feeds,
        .starting_arguments =
            [](const Spec& data) { return starting_glimpse(data, kHasScales<Options> ? 6 : 3); },
        .trial_data = {PatternKind::ramp, {1, 24, 32, 1}},
        .follow_change = follow_convention,
        .offers = {NoiseOffer{{{"noise", "zero"}}}}};
  add_placement(op, glimpse_placement());
  return op;
}

}  // namespace

Op describe_extract_glimpse() {
  Op op = glimpse_op<GlimpseOptions>(
      "extract_glimpse", "Copies a window at each offset, and fills what lies outside the image.");
  op.definition =
      "Each window starts at a position worked out from its offset in float32 and cut toward zero. Offsets "
      "`[N,2]` give `[N,h,w,C]`, `[K,2]` on one image give `[K,h,w,C]`, and `[N,K,2]` give `[N,K,h,w,C]`. "
      "The output keeps the input's type.";
  op.example = "--input=@ramp:1,8,8,1 --offsets='[[0,0],[-1,0.5]]' --size=4,4 --noise=zero";
  op.reference = extract_glimpse_reference;
  op.cpu = extract_glimpse_cpu;
  op.offers.emplace_back(TrafficOffer{glimpse_bytes_read});
  op.explain = explain_glimpse;
  op.special_tolerance = gaussian_tolerance;
  op.offers.emplace_back(PythonOffer{glimpse_python});
  op.offers.emplace_back(identify_glimpse());
  return op;
}

Op describe_extract_glimpse_grad() {
  Op op = glimpse_op<GlimpseOptions>("extract_glimpse_grad",
                                     "Adds each cell of grad onto the input cell that it was copied from.");
  op.definition =
      "Overlapping windows accumulate in glimpse order, and fill counts as a constant. `grad` is shaped as "
      "the "
      "output of `extract_glimpse`; the result is shaped as `input` and typed by `grad`.";
  op.example = "--input=@ramp:1,8,8,1 --offsets='[[0,0],[-0.5,0.5]]' --size=4,4 --grad=@ones:2,4,4,1";
  op.inputs.push_back({"grad", "The gradient of the glimpses.", InputKind::gradient});
  op.inputs[kImages].shape_only = true;
  op.forward = "extract_glimpse";
  op.wrt = {"input"};
  op.shape_rule = [](Signature& signature) {
    const Spec& grad = signature.spec(kGlimpseGrad);
    const Spec glimpses = glimpse_shape<GlimpseOptions>(signature);
    grad.shape.merge_with(glimpses.shape, "grad", "the output of extract_glimpse");
    const Shape shape =
        with_layout_rank(signature.spec(kImages).shape, signature.options<GlimpseOptions>().layout.value());
    return Spec{calculated_type(grad.dtype), shape, shape.rank() == 4 ? glimpses.axes : ImageAxes::unknown};
  };
  op.sized_by = "input";
  op.reference = extract_glimpse_grad_reference;
  op.cpu = extract_glimpse_grad_cpu;
  op.explain = explain_glimpse_grad;
  op.feeds = glimpse_grad_feeds;
  op.offers.emplace_back(no_python("Neither framework has a gradient for glimpses."));
  return op;
}

Op describe_retina() {
  Op op = glimpse_op<RetinaOptions>("retina",
                                    "Takes glimpses of doubling size and averages each down to the first.");
  op.definition =
      "Level `i` is the glimpse of size `(h·2^i, w·2^i)` with seed `(s0, s1 + i)`, averaged over blocks of "
      "`2^i` by `2^i` cells (Mnih et al. 2014). Levels stack, finest first, before the image axes: "
      "`[N,scales,h,w,C]`. Integer input gives float32.";
  op.example = "--input=@ramp:1,32,32,1 --offsets='[[0,0]]' --size=4,4 --scales=3";
  Param& convention = op.params[1];
  convention.help =
      "How offsets are read: tf1 as the ExtractGlimpse op does, or ram as the PyTorch recurrent attention "
      "model does, with offsets as (x, y). Today's tf.image.extract_glimpse (tf2) agrees with tf1 when "
      "offsets are normalized and centered.";
  convention.choices = {"tf1", "ram"};
  convention.choice_values = {static_cast<Index>(Convention::tf1), static_cast<Index>(Convention::ram)};
  convention = bind_param(&RetinaOptions::convention, convention);
  op.params.insert(op.params.begin() + 1,
                   bind_param(&RetinaOptions::scales,
                              {.name = "scales", .help = "The number of levels.", .min = 1, .max = 8}));
  op.check_values = check_retina;
  op.tolerance = {1e-6, 1e-6};
  op.special_tolerance = gaussian_tolerance;
  op.reference = retina_reference;
  op.cpu = retina_cpu;
  op.offers.emplace_back(TrafficOffer{glimpse_bytes_read});
  op.explain = explain_retina;
  op.offers.emplace_back(identify_retina());
  op.offers.emplace_back(no_python("Neither framework has a retina op."));
  return op;
}

std::vector<Op> glimpse_ops() {
  return {describe_extract_glimpse(), describe_extract_glimpse_grad(), describe_retina()};
}

Tensor extract_glimpse(const Tensor& input, const Tensor& offsets, const GlimpseOptions& options,
                       const Context& context) {
  return run_with_options<describe_extract_glimpse>({input, offsets}, options, context);
}

Tensor extract_glimpse_grad(const Tensor& input, const Tensor& offsets, const Tensor& grad,
                            const GlimpseOptions& options, const Context& context) {
  return run_with_options<describe_extract_glimpse_grad>({input, offsets, grad}, options, context);
}

Tensor retina(const Tensor& input, const Tensor& offsets, const RetinaOptions& options,
              const Context& context) {
  return run_with_options<describe_retina>({input, offsets}, options, context);
}

}  // namespace fovea
