#include "core/tensor/layout.h"

#include "core/base/error.h"

namespace fovea {
namespace {

int rank_of(Layout layout) { return static_cast<int>(name_of(layout).size()); }

bool looks_like_colours(Index extent) { return extent == 1 || extent == 3 || extent == 4; }

}  // namespace

const Lines& layout_names() {
  static const Lines kNames = {"nhwc", "nchw", "hwc", "chw", "nhw", "hw", "tokens"};
  return kNames;
}

std::string name_of(Layout layout) { return layout_names()[static_cast<std::size_t>(layout)]; }

Layout resolve_layout(const Shape& shape, std::optional<Layout> given, std::string_view input,
                      Layout rank_4_default) {
  if (!shape.has_rank()) return given.value_or(rank_4_default);
  if (shape.rank() < 2 || shape.rank() > 4) {
    refuse(input, "has shape {}, of rank {}; images need rank 4, 3 or 2", shape.text(), shape.rank());
  }
  const Layout layout = given.value_or(shape.rank() == 2 ? Layout::hw : rank_4_default);
  // A lone plane fits either full layout, which then decides the output's order.
  if (rank_of(layout) == shape.rank() || (shape.rank() == 2 && rank_of(layout) == 4)) return layout;
  const char* fitting = shape.rank() == 4 ? "nhwc or nchw" : (shape.rank() == 3 ? "hwc, chw or nhw" : "hw");
  refuse("layout", "{}; {} has shape {}, which needs {}", given ? "got " + name_of(layout) : "is required",
         input, shape.text(), fitting);
}

ImageGeometry image_geometry(const Shape& shape, Layout layout) {
  const Shape ranked = with_layout_rank(shape, layout);
  const std::string letters = ranked.rank() == 2 ? "hw" : name_of(layout);
  const auto extent = [&](char letter) {
    const auto axis = letters.find(letter);
    return axis == std::string::npos ? 1 : ranked[static_cast<int>(axis)];
  };
  return {extent('n'), extent('h'), extent('w'), extent('c'), is_channels_first(layout)};
}

Spec image_spec(DType dtype, const Shape& leading, const ImageGeometry& geometry) {
  const auto& [images, height, width, channels, channels_first] = geometry;
  const Shape image(channels_first ? Dims{channels, height, width} : Dims{height, width, channels});
  return {dtype, leading.concatenate(image),
          channels_first ? ImageAxes::channels_first : ImageAxes::channels_last};
}

Shape with_layout_rank(const Shape& shape, Layout layout) {
  return shape.has_rank() ? shape : Shape(Dims(rank_of(layout), kUnknown));
}

Box pixel_box(const Dims& dims, const ImageGeometry& geometry, Pixel first, Pixel last) {
  return {unflatten(dims, geometry.flat(first)), Box::of_element(unflatten(dims, geometry.flat(last))).stop};
}

std::optional<Layout> guess_layout(const Spec& data) {
  const Shape& shape = data.shape;
  if (shape.rank() == 2) return Layout::hw;
  if (shape.rank() != 3 && shape.rank() != 4) return std::nullopt;
  const bool last = looks_like_colours(shape[shape.rank() - 1]);
  const bool first = data.axes == ImageAxes::channels_first || (data.axes == ImageAxes::unknown && !last &&
                                                                looks_like_colours(shape[shape.rank() - 3]));
  if (shape.rank() == 4) {
    // Feature maps are mostly square, which tells the orders apart when no axis looks like colours.
    const bool square_last =
        data.axes == ImageAxes::unknown && !last && shape[2] == shape[3] && shape[1] != shape[2];
    const bool square_middle =
        data.axes == ImageAxes::unknown && shape[1] == shape[2] && shape[2] != shape[3];
    return (first && !square_middle) || square_last ? Layout::nchw : Layout::nhwc;
  }
  if (first) return Layout::chw;
  return last || (shape[0] == shape[1] && shape[1] != shape[2]) ? Layout::hwc : Layout::nhw;
}

bool are_colours(const Spec& images, Index channels) {
  const bool samples = images.dtype == DType::uint8 || images.dtype == DType::uint16;
  const bool may_have_alpha = images.has_alpha || images.axes == ImageAxes::image_file;
  return channels == 1 || channels == 3 || (channels == 2 && may_have_alpha) ||
         (channels == 4 && (may_have_alpha || samples));
}

void inherit_image_facts(const Spec& input, Spec& output) {
  const auto channels_of = [](const Spec& spec) {
    const int rank = spec.shape.rank();
    const Spec innermost{
        spec.dtype, Shape({spec.shape.dims().end() - std::min(rank, 4), spec.shape.dims().end()}), spec.axes};
    const std::optional<Layout> layout = spec.shape.is_known() ? guess_layout(innermost) : std::nullopt;
    return layout ? image_geometry(innermost.shape, *layout).channels : 0;
  };
  const Index channels = channels_of(input);
  output.has_alpha =
      (channels == 2 || channels == 4) && are_colours(input, channels) && channels_of(output) == channels;
  const bool keeps_batch = input.files && output.shape.rank() > 0 &&
                           (output.shape == input.shape || output.shape[0] == std::ssize(*input.files));
  output.files = keeps_batch ? input.files : nullptr;
}

std::vector<Layout> possible_layouts(const Spec& data) {
  std::vector<Layout> layouts;
  for (const Layout layout :
       {Layout::nhwc, Layout::nchw, Layout::hwc, Layout::chw, Layout::nhw, Layout::hw}) {
    if (rank_of(layout) == data.shape.rank())
      layouts.insert(layout == guess_layout(data) ? layouts.begin() : layouts.end(), layout);
  }
  return layouts;
}

}  // namespace fovea
