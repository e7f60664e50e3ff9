#include "core/placement/patch_op.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/offers/identification.h"
#include "core/offers/sizing.h"
#include "core/offers/taps.h"
#include "core/op/gradient.h"
#include "core/op/layout_param.h"

namespace fovea {

Param patch_size_param() {
  return {.name = "size",
          .kind = ParamKind::size,
          .help = "The height and width of each patch.",
          .required = true,
          .may_be_unknown = true,
          .min = 1,
          .max = std::numeric_limits<std::int32_t>::max()};
}

Arguments starting_patch_size(const Spec& data, Index most) {
  const ImageGeometry in =
      image_geometry(data.shape, resolve_layout(data.shape, guess_layout(data), "input"));
  const Index side = std::min(in.height, in.width);
  Arguments arguments = starting_layout(data);
  arguments["size"] = fmt::format("{0},{0}", side >= 2 * most ? most : std::clamp<Index>(side / 2, 2, 7));
  return arguments;
}

ImageGeometry sampled_images(const Signature& signature, std::optional<Layout>& layout) {
  const Shape& shape = signature.spec(0).shape;
  const ImageGeometry images = image_geometry(shape, layout.emplace(resolve_layout(shape, layout, "input")));
  if (images.height == 0 || images.width == 0)
    refuse("input", "has shape {}, with no pixel to sample", shape.text());
  return images;
}

Shape patch_axes(std::string_view input, const Shape& places, int place_rank, Index images) {
  Dims axes(places.dims().begin(), places.dims().end() - place_rank);
  if (axes.empty()) axes = {1};
  if (images == 1) return Shape(axes);
  const std::optional<Index> first = merge_dims(axes[0], images);
  if (!first)
    refuse(input, "has shape {}, and there are {} images; its first axis must count them", places.text(),
           images);
  axes[0] = *first;
  return Shape(axes);
}

Spec patches_spec(const Signature& signature, const Shape& axes, ImageGeometry images,
                  std::array<Index, 2> size) {
  images.height = size[0];
  images.width = size[1];
  return image_spec(calculated_type(signature.spec(0).dtype), axes, images);
}

std::optional<Tolerance> sampling_tolerance(const Signature& signature) {
  return is_floating(signature.spec(0).dtype) ? std::nullopt : std::optional(Tolerance{1e-5, 1e-4});
}

Op patch_gradient_op(Op forward, const Lines& wrt) {
  Op op = std::move(forward);
  op.forward = op.name;
  op.name += "_grad";
  op.wrt = wrt;
  op.summary = fmt::format("The gradient of {} for its {}.", op.forward, one_of(wrt));
  op.definition =
      fmt::format("`grad` is shaped as the output of `{}`; the result is shaped as {} and typed by `grad`.",
                  op.forward, wrt.size() > 1 ? "the input that `wrt` names," : "`input`");
  op.inputs.push_back({"grad", "The gradient of the patches.", InputKind::gradient});
  op.inputs[0].shape_only = wrt.size() == 1;
  op.sized_by = "input";
  op.special_tolerance = nullptr;
  op.keeps_batch = nullptr;
  std::erase_if(op.offers, [](const std::any& offer) {
    return offer.type() == typeid(TapsOffer) || offer.type() == typeid(SizingOffer) ||
           offer.type() == typeid(Identification);
  });
  op.shape_rule = [patches_rule = op.shape_rule](Signature& signature) {
    const Spec patches = patches_rule(signature);
    const Spec& grad = signature.spec(2);
    grad.shape.merge_with(patches.shape, "grad", "the output of " + signature.op->forward);
    const int input = signature.op->input_named(wrt_of(signature));
    const Shape& shape = signature.spec(input).shape;
    return Spec{calculated_type(grad.dtype), shape,
                input == 0 && shape.rank() == 4 ? patches.axes : ImageAxes::unknown};
  };
  return op;
}

PythonCode python_patches(Framework framework, const Signature& signature, const ImageGeometry& images,
                          PythonCode code) {
  const bool is_gradient = !signature.op->forward.empty();
  Signature patches = signature;
  if (is_gradient) patches.output = signature.spec(2);
  std::ranges::copy(python_restore_layout(framework, patches, images), std::back_inserter(code.lines));
  return is_gradient ? python_gradient(framework, code, wrt_of(signature), "grad") : code;
}

}  // namespace fovea
