#include "core/ops/boxes/boxes.h"

#include "core/base/error.h"
#include "core/op/layout_param.h"
#include "core/op/overflow.h"
#include "core/op/run.h"
#include "core/ops/boxes/box_placement.h"
#include "core/ops/boxes/box_python.h"
#include "core/ops/boxes/box_samples.h"
#include "core/ops/boxes/explain.h"
#include "core/ops/boxes/identify.h"
#include "core/ops/boxes/kernels.h"
#include "core/placement/patch_op.h"

namespace fovea {
namespace {

template <class Options>
std::vector<Param> box_params(const std::vector<Param>& own) {
  std::vector<Param> params = {
      bind_param(&Options::size, patch_size_param()),
      bind_param(&Options::box_format,
                 {.name = "box_format",
                  .kind = ParamKind::choice,
                  .help = "Two corners, x or y first; a corner and the size; or the centre and the size.",
                  .choices = box_format_names(),
                  .enum_name = "BoxFormat"}),
      bind_param(&Options::box_units, {.name = "box_units",
                                       .kind = ParamKind::choice,
                                       .help = "Pixels, shares of the image from 0 to 1, or from 0 to 1000 "
                                               "as vision-language models write them.",
                                       .choices = {"pixels", "fraction", "thousandths"},
                                       .enum_name = "BoxUnits"})};
  params.insert(params.end(), own.begin(), own.end());
  params.push_back(bind_param(&Options::layout, layout_param()));
  return params;
}

// The axes of the output that count boxes.
Shape box_axes(const Shape& boxes, Index images) {
  if (!boxes.has_rank()) return {};
  const bool may_name_images = boxes.rank() == 2 && merge_dims(boxes[1], 5);
  if (may_name_images) return Shape({boxes[0]});
  if (boxes.rank() < 1 || boxes.rank() > 3 || !merge_dims(boxes.dims().back(), 4))
    refuse("boxes", "has shape {}; it needs [K,4], [N,K,4], or [K,5] with the image's index first",
           boxes.text());
  return patch_axes("boxes", boxes, 1, images);
}

template <class Options>
Spec boxes_shape(Signature& signature) {
  auto& options = signature.options<Options>();
  if constexpr (std::is_same_v<Options, RoiAlignOptions>) {
    if (options.spatial_scale <= 0)
      refuse("spatial_scale", "got {}; it takes a number above 0", options.spatial_scale);
  }
  const ImageGeometry images = sampled_images(signature, options.layout);
  return patches_spec(signature, box_axes(signature.spec(kBoxes).shape, images.images), images, options.size);
}

template <class Options>
Op box_op(const char* name, const char* summary, const std::vector<Param>& own_params) {
  Op op{.name = name,
        .family = "boxes",
        .summary = summary,
        .inputs = {{"input", "The images, [N,H,W,C]."},
                   {.name = "boxes",
                    .help = "[K,4] for one image or for K, [N,K,4], or [K,5] with the image's index first.",
                    .kind = InputKind::places,
                    .starting_values = starting_boxes}},
        .params = box_params<Options>(own_params),
        .default_options = Options{},
        .shape_rule = boxes_shape<Options>,
        .check_values = require_sound_boxes,
        .keeps_batch =
            [](const Signature& signature) {
              return signature.spec(kBoxes).shape.rank() > 0 &&
                     signature.spec(kBoxes).shape.dims().back() == 4;
            },
        .sized_by = "size",
        .reference = sample_boxes_reference,
        .cpu = with_overflow_mended(sample_boxes_cpu),
        .tolerance = {1e-5, 1e-5},
        .special_tolerance = sampling_tolerance,
        .explain = explain_box_sample,
        .feeds = box_feeds,
        .starting_arguments = [](const Spec& data) { return starting_patch_size(data, 64); },
        .trial_data = {PatternKind::random, {1, 24, 32, 1}},
        .offers = {PythonOffer{boxes_python},
                   box_mesh_offer(std::is_same_v<Options, RoiAlignOptions> ? "aligned" : ""),
                   box_taps_offer()}};
  add_placement(op, box_placement());
  return op;
}

Op describe_crop_and_resize() {
  using Options = CropAndResizeOptions;
  Op op = box_op<Options>("crop_and_resize", "Samples each box at evenly spaced points, as TensorFlow does.",
                          {bind_param(&Options::method, {.name = "method",
                                                         .kind = ParamKind::choice,
                                                         .help = "How a sample is taken.",
                                                         .choices = {"linear", "nearest"},
                                                         .enum_name = "SampleMethod"}),
                           bind_param(&Options::fill, {.name = "fill",
                                                       .kind = ParamKind::real,
                                                       .help = "The value of a sample outside the image."})});
  op.definition =
      "A share `s` of the image lies at `s·(H − 1)`, where pixels' centres are whole numbers. The first and "
      "last samples lie on the "
      "box's edges, so a box that is the wrong way round flips its crop. `[K,4]` and `[K,5]` give "
      "`[K,h,w,C]`, and `[N,K,4]` "
      "gives `[N,K,h,w,C]`. Integer input gives float32.";
  op.example = "--input=@ramp:1,8,8,1 --boxes='[[0,0,0.5,1]]' --size=3,3";
  op.offers.emplace_back(identify_crop_and_resize());
  return op;
}

Op describe_roi_align() {
  using Options = RoiAlignOptions;
  Op op = box_op<Options>(
      "roi_align", "Cuts each box into bins and averages samples within each, as torchvision does.",
      {bind_param(
           &Options::spatial_scale,
           {.name = "spatial_scale",
            .kind = ParamKind::real,
            .help = "Takes boxes in pixels to the input's own, as 0.0625 does for features of stride 16."}),
       bind_param(&Options::sampling_ratio,
                  {.name = "sampling_ratio",
                   .help = "The samples each way in a bin. With 0 they lie at most a pixel apart.",
                   .min = 0,
                   .max = 4096}),
       bind_param(
           &Options::aligned,
           {.name = "aligned",
            .kind = ParamKind::flag,
            .help = "Takes half a pixel off the corners, so that the samples lie evenly within the box."})});
  op.definition =
      "Each bin is the mean of its bilinear samples. One that lies more than a pixel outside the image "
      "counts as 0. Without `aligned`, a "
      "box is at least one pixel each way. `[K,4]` and `[K,5]` give `[K,h,w,C]`, and `[N,K,4]` gives "
      "`[N,K,h,w,C]`. Integer input gives float32.";
  op.example = "--input=@ramp:1,8,8,1 --boxes='[[1,1,7,5]]' --size=2,3 --aligned=true";
  op.offers.emplace_back(identify_roi_align());
  return op;
}

template <Op (*kDescribe)()>
Op describe_box_gradient() {
  Op op = patch_gradient_op(kDescribe(), {"input"});
  op.definition = "The same taps, transposed. Their sums are the same in every run. " + op.definition;
  op.example += op.forward == "roi_align" ? " --grad=@ones:1,2,3,1" : " --grad=@ones:1,3,3,1";
  op.reference = box_gradient_reference;
  op.cpu = box_gradient_cpu;
  op.explain = explain_box_gradient;
  return op;
}

}  // namespace

std::vector<Op> boxes_ops() {
  return {describe_roi_align(), describe_box_gradient<describe_roi_align>(), describe_crop_and_resize(),
          describe_box_gradient<describe_crop_and_resize>()};
}

Tensor crop_and_resize(const Tensor& input, const Tensor& boxes, const CropAndResizeOptions& options,
                       const Context& context) {
  return run_with_options<describe_crop_and_resize>({input, boxes}, options, context);
}

Tensor crop_and_resize_grad(const Tensor& input, const Tensor& boxes, const Tensor& grad,
                            const CropAndResizeOptions& options, const Context& context) {
  return run_with_options<describe_box_gradient<describe_crop_and_resize>>({input, boxes, grad}, options,
                                                                           context);
}

Tensor roi_align(const Tensor& input, const Tensor& boxes, const RoiAlignOptions& options,
                 const Context& context) {
  return run_with_options<describe_roi_align>({input, boxes}, options, context);
}

Tensor roi_align_grad(const Tensor& input, const Tensor& boxes, const Tensor& grad,
                      const RoiAlignOptions& options, const Context& context) {
  return run_with_options<describe_box_gradient<describe_roi_align>>({input, boxes, grad}, options, context);
}

}  // namespace fovea
