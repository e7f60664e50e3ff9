#include "core/analysis/library_sheet.h"

#include <algorithm>
#include <cmath>

#include "core/offers/libraries.h"
#include "core/op/run.h"
#include "core/tensor/difference.h"
#include "core/tensor/layout.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

Call call_in(const std::string& library, const Call& own, Arguments arguments) {
  const std::string& parameter = own.op->offer<LibrariesOffer>()->parameter;
  arguments[parameter] = library;
  if (own.op->follow_change) own.op->follow_change(own, parameter, arguments);
  return make_call(*own.op, own.inputs, arguments);
}

// Required and plain choices have a value in every library, unlike those that have a default of their own
// there.
std::string library_label(const std::string& library, const Call& own, const Call& other) {
  Lines replaced;
  for (const Param& param : own.op->params) {
    const std::optional<std::string> text = param.write(other.parsed_options);
    if (!param.applies && text && *text != library && text != param.write(own.parsed_options))
      replaced.push_back(*text);
  }
  return replaced.empty() ? library : library + " (" + join(replaced, ", ") + ")";
}

void write_differences(const Tensor& image, const Tensor& own, const ImageGeometry& shape, float* to,
                       const Context& context) {
  context.for_chunks(shape.height, items_per_chunk(shape.width * shape.channels), [&](Range rows) {
    std::fill(to + rows.start * shape.width, to + rows.stop * shape.width, 0.0F);
    const Index length = rows.size() * shape.y_stride();
    for (Index plane = 0; plane < (shape.channels_first ? shape.channels : 1); ++plane) {
      const Index first = shape.flat({0, rows.start, 0, plane});
      const ChunkErrors errors(image, own, {first, first + length});
      for (Index i = 0; i < length; ++i) {
        float& largest = to[rows.start * shape.width + i / shape.x_stride()];
        if (!std::isnan(largest) && !(errors.absolute[i] <= largest))
          largest = static_cast<float>(errors.absolute[i]);
      }
    }
  });
}

void stack_groups(const std::vector<Tensor>& images, LibrarySheet& sheet, const Context& context) {
  const Spec& spec = images[0].spec();
  const ImageGeometry shape =
      image_geometry(spec.shape, spec.axes == ImageAxes::channels_first ? Layout::chw : Layout::hwc);
  TensorBuilder results(image_spec(DType::float32, Shape({std::ssize(images)}), shape),
                        "the sheet of libraries");
  TensorBuilder differences({DType::float32, Shape({std::ssize(images), shape.height, shape.width})},
                            "the sheet of libraries");
  for (Index i = 0; i < std::ssize(images); ++i) {
    read_values(images[i], {0, shape.image_size()}, results.data<float>() + i * shape.image_size());
    write_differences(images[i], images[0], shape, differences.data<float>() + i * shape.height * shape.width,
                      context);
    sheet.groups[i].largest_difference = compare(images[i], images[0], {}, context).max_abs_error;
  }
  sheet.results = results.finish();
  sheet.differences = differences.finish();
}

}  // namespace

LibrarySheet compare_libraries(const Call& call, const Arguments& given, const Context& context) {
  const LibrariesOffer& offer = *call.op->offer<LibrariesOffer>();
  const Call own = offer.on_first_image(call);
  Lines libraries = call.op->param_named(offer.parameter)->choices;
  std::stable_partition(
      libraries.begin(), libraries.end(),
      [chosen = own.arguments()[offer.parameter]](const std::string& library) { return library == chosen; });
  LibrarySheet sheet;
  std::vector<Tensor> images;
  for (const std::string& library : libraries) {
    const Call other = images.empty() ? own : call_in(library, own, given);
    const Tensor image = offer.as_image(other, run(other, context));
    const auto group =
        std::ranges::find_if(
            images, [&](const Tensor& each) { return compare(image, each, {}, context).mismatches == 0; }) -
        images.begin();
    if (group == std::ssize(images)) {
      images.push_back(image);
      sheet.groups.emplace_back();
    }
    sheet.groups[group].libraries.push_back(library);
    sheet.groups[group].labels.push_back(library_label(library, own, other));
  }
  stack_groups(images, sheet, context);
  return sheet;
}

}  // namespace fovea
