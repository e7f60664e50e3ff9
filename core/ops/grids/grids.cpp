#include "core/ops/grids/grids.h"

#include <cmath>
#include "core/base/error.h"
#include "core/offers/sizing.h"
#include "core/op/gradient.h"
#include "core/op/layout_param.h"
#include "core/op/overflow.h"
#include "core/op/run.h"
#include "core/ops/grids/explain.h"
#include "core/ops/grids/identify.h"
#include "core/ops/grids/kernels.h"
#include "core/ops/grids/theta_placement.h"
#include "core/placement/patch_op.h"

namespace fovea {
namespace {

template <class Options>
std::vector<Param> grid_params() {
  return {bind_param(&Options::method, {.name = "method",
                                        .kind = ParamKind::choice,
                                        .help = "How a sample is taken.",
                                        .choices = {"linear", "nearest", "cubic"},
                                        .enum_name = "SampleMethod"}),
          bind_param(&Options::padding, {.name = "padding",
                                         .kind = ParamKind::choice,
                                         .help = "What lies outside the image.",
                                         .choices = {"zeros", "border", "reflection"},
                                         .enum_name = "SamplePadding"}),
          bind_param(&Options::align_corners,
                     {.name = "align_corners",
                      .kind = ParamKind::flag,
                      .help = "±1 are the centres of the outermost pixels, and not the image's edges."}),
          bind_param(&Options::layout, layout_param())};
}

Spec grid_sample_shape(Signature& signature) {
  const ImageGeometry images = sampled_images(signature, signature.options<GridSampleOptions>().layout);
  const Shape& given = signature.spec(kGridPlaces).shape;
  const Shape grid = given.has_rank() ? given : Shape(Dims(4, kUnknown));
  const int rank = grid.rank();
  if ((rank != 3 && rank != 4) || !merge_dims(grid[rank - 1], 2))
    refuse("grid", "has shape {}; it needs [N,h,w,2]", grid.text());
  return patches_spec(signature, patch_axes("grid", grid, 3, images.images), images,
                      {grid[rank - 3], grid[rank - 2]});
}

Spec transformer_shape(Signature& signature) {
  auto& options = signature.options<SpatialTransformerOptions>();
  const ImageGeometry images = sampled_images(signature, options.layout);
  const Shape& theta = signature.spec(kGridPlaces).shape;
  const int rank = theta.rank();
  if (!theta.has_rank()) return patches_spec(signature, {}, images, options.size);
  if (rank < 2 || rank > 4 || !merge_dims(theta[rank - 2], 2) || !merge_dims(theta[rank - 1], 3))
    refuse("theta", "has shape {}; it needs [N,2,3], or [N,K,2,3] for several an image", theta.text());
  return patches_spec(signature, patch_axes("theta", theta, 2, images.images), images, options.size);
}

// A swirl, whose corners lie outside the image.
Tensor starting_grid(const Signature& signature) {
  constexpr Index kMostSide = 128;
  const ImageGeometry in = image_geometry(signature.spec(kGridImages).shape,
                                          signature.options<GridSampleOptions>().layout.value());
  const Index shrink = ceil_div(std::max(in.height, in.width), in.images > 1 ? kMostSide / 8 : kMostSide);
  const Dims dims = {in.images, ceil_div(in.height, shrink), ceil_div(in.width, shrink), 2};
  TensorBuilder grid({DType::float32, Shape(dims)}, "grid");
  for (Index i = 0; i < grid.size() / 2; ++i) {
    const auto share = [](Index cell, Index cells) {
      return 1.07 * static_cast<double>(2 * cell + 1 - cells) / static_cast<double>(cells);
    };
    const double x = share(i % dims[2], dims[2]);
    const double y = share(i / dims[2] % dims[1], dims[1]);
    const double turn = 0.8 * std::exp(-2.5 * (x * x + y * y));
    write_values(
        grid, {2 * i, 2},
        std::array{x * std::cos(turn) - y * std::sin(turn), x * std::sin(turn) + y * std::cos(turn)}.data());
  }
  return grid.finish();
}

PythonCode grids_python(const Signature& signature, Framework framework) {
  if (framework == Framework::tensorflow) return {.missing = "TensorFlow has no grid_sample; see PyTorch."};
  const GridPlan plan = grid_plan(signature);
  const std::string aligns = python_bool(plan.down.align_corners);
  std::string images = python_images(framework, signature, kGridImages, plan.in);
  if (plan.out.images != plan.in.images)
    images += fmt::format(".repeat_interleave({}, 0)", plan.out.images / plan.in.images);
  const std::string places =
      plan.has_theta
          ? fmt::format("F.affine_grid({}, [{}, 1, {}, {}], align_corners={})",
                        signature.spec(kGridPlaces).shape.rank() == 3 ? "theta" : "theta.reshape(-1, 2, 3)",
                        plan.out.images, plan.out.height, plan.out.width, aligns)
          : (signature.spec(kGridPlaces).shape.rank() == 4 ? "grid" : "grid[None]");
  constexpr std::array kModes = {"bilinear", "nearest", "bicubic"};
  return python_patches(framework, signature, plan.in,
                        {.lines = {fmt::format("output = F.grid_sample({}, {},", images, places),
                                   fmt::format(R"(    mode="{}", padding_mode="{}", align_corners={}))",
                                               kModes[static_cast<int>(plan.method)],
                                               signature.arguments()["padding"], aligns)},
                         .works_in = working_type(signature)});
}

Op grid_op(const char* name, const char* summary, const Input& places) {
  return {.name = name,
          .family = "grids",
          .summary = summary,
          .inputs = {{"input", "The images, [N,H,W,C]."}, places},
          .check_values = require_sound_places,
          .reference = sample_grids_reference,
          .cpu = with_overflow_mended(sample_grids_cpu),
          .tolerance = {1e-5, 1e-5},
          .special_tolerance = sampling_tolerance,
          .explain = explain_grid_sample,
          .feeds = grid_feeds,
          .trial_data = {PatternKind::random, {1, 24, 32, 1}},
          .offers = {PythonOffer{grids_python}, grid_mesh_offer(), grid_taps_offer()}};
}

Op describe_grid_sample() {
  Op op = grid_op("grid_sample", "Samples the image at each point of a grid, as PyTorch does.",
                  {.name = "grid",
                   .help = "[N,h,w,2], as (x, y) with the image from -1 to 1.",
                   .kind = InputKind::places,
                   .starting_values = starting_grid});
  op.definition =
      "A point `x` lies at `(x + 1)·W/2 − 0.5`, or with `align_corners` at `(x + 1)·(W − 1)/2`, where "
      "pixels' centres are whole numbers. "
      "The output is `[N,h,w,C]`, and one image serves any number of grids. Integer input gives float32.";
  op.example = "--input=@ramp:1,4,4,1 --grid='[[[[0,0],[0.6,-1]]]]'";
  op.params = grid_params<GridSampleOptions>();
  op.default_options = GridSampleOptions{};
  op.shape_rule = grid_sample_shape;
  op.sized_by = "grid";
  op.offers.emplace_back(identify_sampling(false));
  op.starting_arguments = starting_layout;
  return op;
}

Op describe_spatial_transformer() {
  Op op = grid_op("spatial_transformer",
                  "Samples the image under an affine map, as PyTorch's affine_grid and grid_sample do.",
                  {.name = "theta",
                   .help = "[N,2,3]: takes the patch's (x, y, 1) to the image's (x, y), both from -1 to 1.",
                   .kind = InputKind::places,
                   .starting_values = starting_theta});
  op.definition =
      "As `grid_sample`, with each point worked out from `theta` in float64 and no grid in memory. The "
      "output is `[N,h,w,C]`, and one "
      "image serves any number of thetas. `[N,K,2,3]` gives `[N,K,h,w,C]`.";
  op.example = "--input=@ramp:1,8,8,1 --theta='[[[0.5,0.1,0],[-0.1,0.5,0]]]' --size=1,2";
  op.params = grid_params<SpatialTransformerOptions>();
  op.params.insert(op.params.begin(), bind_param(&SpatialTransformerOptions::size, patch_size_param()));
  op.default_options = SpatialTransformerOptions{};
  op.shape_rule = transformer_shape;
  op.sized_by = "size";
  op.starting_arguments = [](const Spec& data) { return starting_patch_size(data, 112); };
  add_placement(op, theta_placement());
  op.offers.emplace_back(identify_sampling(true));
  return op;
}

template <class Options>
Op describe_grid_gradient() {
  constexpr bool kHasTheta = std::is_same_v<Options, SpatialTransformerOptions>;
  Op op = patch_gradient_op(kHasTheta ? describe_spatial_transformer() : describe_grid_sample(),
                            {"input", kHasTheta ? "theta" : "grid"});
  Param wrt = wrt_param(op.wrt);
  wrt.choice_values = {static_cast<Index>(Wrt::input),
                       static_cast<Index>(kHasTheta ? Wrt::theta : Wrt::grid)};
  op.params.push_back(bind_param(&Options::wrt, wrt));
  op.definition =
      "For `input`, the same taps transposed. For the other, the image's slope at each sample, which "
      "`nearest` and a clamped position lack. " +
      op.definition;
  op.example += " --grad=@ones:1,1,2,1 --wrt=" + op.wrt[1];
  op.reference = grid_gradient_reference;
  op.cpu = grid_gradient_cpu;
  op.explain = explain_grid_gradient;
  return op;
}

}  // namespace

std::vector<Op> grids_ops() {
  return {describe_spatial_transformer(), describe_grid_gradient<SpatialTransformerOptions>(),
          describe_grid_sample(), describe_grid_gradient<GridSampleOptions>()};
}

Tensor grid_sample(const Tensor& input, const Tensor& grid, const GridSampleOptions& options,
                   const Context& context) {
  return run_with_options<describe_grid_sample>({input, grid}, options, context);
}

Tensor grid_sample_grad(const Tensor& input, const Tensor& grid, const Tensor& grad,
                        const GridSampleOptions& options, const Context& context) {
  return run_with_options<describe_grid_gradient<GridSampleOptions>>({input, grid, grad}, options, context);
}

Tensor spatial_transformer(const Tensor& input, const Tensor& theta, const SpatialTransformerOptions& options,
                           const Context& context) {
  return run_with_options<describe_spatial_transformer>({input, theta}, options, context);
}

Tensor spatial_transformer_grad(const Tensor& input, const Tensor& theta, const Tensor& grad,
                                const SpatialTransformerOptions& options, const Context& context) {
  return run_with_options<describe_grid_gradient<SpatialTransformerOptions>>({input, theta, grad}, options,
                                                                             context);
}

}  // namespace fovea
