#include "core/ops/boxes/box_python.h"

#include <fmt/format.h>

#include "core/op/op.h"
#include "core/ops/boxes/box_samples.h"
#include "core/placement/patch_op.h"

namespace fovea {
namespace {

// Lines that leave `corners` as the library wants them.
Lines corner_lines(const BoxRule& rule, Dialect dialect, Index width) {
  const std::string module = python_module(dialect);
  const BoxFormat format = rule.roi ? BoxFormat::xyxy : BoxFormat::yxyx;
  const BoxUnits units = rule.roi ? BoxUnits::pixels : BoxUnits::fraction;
  Lines lines = {"corners = " + python_reshaped(dialect, width == 5 ? "boxes[:, 1:]" : "boxes", {-1, 4})};
  if (rule.format == format && rule.units == units) return lines;
  lines.push_back(fmt::format("{} = {}(corners, {}=1)", join(box_column_names(rule.format), ", "),
                              rule.roi ? "torch.unbind" : "tf.unstack", rule.roi ? "dim" : "axis"));
  if (rule.format == BoxFormat::xywh) lines.emplace_back("x2, y2 = x1 + w, y1 + h");
  if (rule.format == BoxFormat::cxcywh)
    lines.emplace_back("x1, y1, x2, y2 = cx - w / 2, cy - h / 2, cx + w / 2, cy + h / 2");
  Lines scaled = box_column_names(format);
  for (std::string& name : scaled) {
    const Index extent = name[0] == 'x' ? rule.in.width : rule.in.height;
    if (rule.whole(extent, units) != 1 && rule.units != units)
      name += " * " + Param::number_text(rule.whole(extent, units));
    if (rule.whole(extent, rule.units) != 1 && rule.units != units)
      name += " / " + Param::number_text(rule.whole(extent, rule.units));
  }
  lines.push_back(fmt::format("corners = {}.stack([{}], 1)", module, join(scaled, ", ")));
  return lines;
}

}  // namespace

PythonCode boxes_python(const Signature& signature, Framework framework) {
  const BoxRule rule = box_rule(signature);
  if (rule.roi.has_value() != (framework == Framework::pytorch))
    return {.missing = rule.roi ? "roi_align is torchvision's; TensorFlow has crop_and_resize."
                                : "crop_and_resize is TensorFlow's; torchvision has roi_align."};
  const Index width = signature.spec(kBoxes).shape.dims().back();
  const Index each = std::max<Index>(1, rule.out.images / std::max<Index>(1, rule.in.images));
  const std::string images = python_images(framework, signature, kBoxImages, rule.in);
  const std::string size = fmt::format("({}, {})", rule.out.height, rule.out.width);
  PythonCode code{corner_lines(rule, dialect_of(framework), width)};
  if (rule.roi) {
    code.setup = {"import torchvision"};
    code.works_in = working_type(signature);
    code.lines.insert(
        code.lines.end(),
        {"index = " + (width == 5 ? "boxes[:, :1]"
                                  : fmt::format("torch.arange({})[:, None] // {}", rule.out.images, each)),
         fmt::format("output = torchvision.ops.roi_align({}, torch.cat([index, corners], 1), {},", images,
                     size),
         fmt::format("    spatial_scale={}, sampling_ratio={}, aligned={})",
                     python_float(rule.roi->spatial_scale), rule.roi->sampling_ratio,
                     python_bool(rule.roi->aligned))});
  } else {
    code.works_in = DType::float32;
    code.lines.insert(
        code.lines.end(),
        {"index = " + (width == 5 ? "tf.cast(boxes[:, 0], tf.int32)"
                                  : fmt::format("tf.range({}) // {}", rule.out.images, each)),
         fmt::format(R"(output = tf.image.crop_and_resize({}, corners, index, {}, "{}", {}))", images, size,
                     rule.is_nearest ? "nearest" : "bilinear", python_float(rule.fill))});
  }
  return python_patches(framework, signature, rule.in, code);
}

}  // namespace fovea
