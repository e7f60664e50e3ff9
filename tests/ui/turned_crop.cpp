#include "tests/ui/turned_crop.h"

#include <cmath>

#include "core/op/gradient.h"
#include "core/op/run.h"
#include "core/ops/registry.h"
#include "core/placement/places.h"
#include "core/tensor/layout.h"
#include "core/tensor/values.h"

namespace fovea::test {
namespace {

enum CropInput { kCropImage, kCropPoses, kCropGain, kCropGrad };

struct CropOptions {
  Index cells = 4;
  Index wrt = 0;
};

Footprint pose_footprint(const Place& pose, Index /*level*/) {
  return Footprint::around({pose[1], pose[0]}, pose[2], pose[2]).turned(pose[3]);
}

Edit fitted_pose(const Place& /*before*/, const Footprint& to) {
  return {{as_finite_float(to.centre().y), as_finite_float(to.centre().x),
           as_finite_float((to.width() + to.height()) / 2),
           as_finite_float(std::atan2(to.across().y, to.across().x))}};
}

Placing crop_placing(const Signature& signature) {
  const Index cells = signature.options<CropOptions>().cells;
  const ImageGeometry in = image_geometry(signature.spec(kCropImage).shape, Layout::nhwc);
  return {.in = in,
          .patches = {0, cells, cells, in.channels},
          .columns = {"y", "x", "side", "angle"},
          .footprint = pose_footprint,
          .fitted = fitted_pose};
}

Spec crop_shape(Signature& signature) {
  const Shape image = signature.spec(kCropImage).shape.with_rank(4, "input");
  const Shape poses =
      signature.spec(kCropPoses).shape.merge_with(Shape({kUnknown, 4}), "poses", "a list of poses");
  signature.spec(kCropGain).shape.merge_with(Shape({image[3]}), "gain", "the channels");
  return image_spec(DType::float64, Shape({poses[0]}), crop_placing(signature).patches);
}

// The flat position in the image that an output element reads, if it lies within.
std::optional<Index> crop_source(const Call& call, Index flat) {
  const Placing placing = placing_of(call);
  const Pixel cell = placing.patches.pixel(flat);
  const Footprint footprint = pose_footprint(place_at(call.inputs[kCropPoses], placing, cell.image), 0);
  const auto share = [&](Index position) {
    return (static_cast<double>(position) + 0.5) / static_cast<double>(placing.patches.width);
  };
  const Point at =
      footprint.corners[0] + footprint.across() * share(cell.x) + footprint.down() * share(cell.y);
  const Pixel source{0, static_cast<Index>(std::floor(at.y)), static_cast<Index>(std::floor(at.x)),
                     cell.channel};
  const bool is_inside = Window{{0, placing.in.height}, {0, placing.in.width}}.contains(source.y, source.x);
  return is_inside ? std::optional(placing.in.flat(source)) : std::nullopt;
}

void crop_kernel(const Call& call, TensorBuilder& out, const Context& /*context*/) {
  const Tensor& gain = call.inputs[kCropGain];
  for (Index i = 0; i < out.size(); ++i) {
    const std::optional<Index> source = crop_source(call, i);
    write_value(out, i,
                source ? operand(call.inputs[kCropImage], *source) * operand(gain, i % gain.size()) : 0);
  }
}

void crop_grad_kernel(const Call& call, TensorBuilder& out, const Context& /*context*/) {
  const Tensor& gain = call.inputs[kCropGain];
  const Tensor& grad = call.inputs[kCropGrad];
  std::fill_n(out.data<double>(), out.size(), 0);
  for (Index i = 0; i < grad.size(); ++i) {
    const std::optional<Index> source = crop_source(call, i);
    if (!source) continue;
    if (wrt_of(call) == "gain") {
      out.data<double>()[i % gain.size()] += operand(grad, i) * operand(call.inputs[kCropImage], *source);
    } else {
      out.data<double>()[*source] += operand(grad, i) * operand(gain, i % gain.size());
    }
  }
}

Op crop_op() {
  const auto one_pose = [](const Signature&) { return Tensor::from<float>({1, 4}, {10, 12, 8, 0}); };
  const auto no_gain = [](const Signature& signature) {
    return make_pattern({PatternKind::ones, {signature.spec(kCropImage).shape[3]}});
  };
  Op op{
      .name = "turned_crop",
      .inputs = {{"input", "One image."},
                 {.name = "poses", .help = "[K,4].", .kind = InputKind::places, .starting_values = one_pose},
                 {.name = "gain", .help = "[C].", .starting_values = no_gain}},
      .params = {bind_param(&CropOptions::cells,
                            {.name = "cells", .help = "The side of a patch.", .min = 1, .max = 64})},
      .default_options = CropOptions{},
      .shape_rule = crop_shape,
      .reference = crop_kernel,
      .cpu = crop_kernel,
      .explain =
          [](const Call& call, const Dims& at, const Context&) {
            return Explanation{run(call).at(at), "a turned crop"};
          },
      .feeds = [](const Call& call, int,
                  const Dims&) { return std::vector{Box::of_all(call.output.shape.dims())}; },
      .trial_data = {PatternKind::ramp, {1, 24, 32, 1}}};
  add_placement(op, {.input = "poses",
                     .place_dims = {4},
                     .handles = {.resize = true, .rotate = true},
                     .placing = crop_placing});
  return op;
}

}  // namespace

void add_turned_crop() {
  add_op(crop_op());
  Op gradient = crop_op();
  gradient.name = "turned_crop_grad";
  gradient.forward = "turned_crop";
  gradient.wrt = {"input", "gain"};
  gradient.inputs.push_back({"grad", "The gradient of the crops.", InputKind::gradient});
  gradient.params.push_back(bind_param(&CropOptions::wrt, wrt_param(gradient.wrt)));
  gradient.shape_rule = [](Signature& signature) {
    signature.spec(kCropGrad).shape.merge_with(crop_shape(signature).shape, "grad", "the crops");
    return Spec{DType::float64, signature.spec(signature.op->input_named(wrt_of(signature))).shape};
  };
  gradient.reference = gradient.cpu = crop_grad_kernel;
  add_op(gradient);
}

}  // namespace fovea::test
