#pragma once

#include <optional>

#include "core/base/text.h"
#include "core/tensor/box.h"
#include "core/tensor/image_geometry.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// In the order of the enumeration.
const Lines& layout_names();

/// The layout's name, which is also the letters of its axes.
std::string name_of(Layout layout);

constexpr bool is_channels_first(Layout layout) { return layout == Layout::nchw || layout == Layout::chw; }

/// The layout that an input is read in, given the parameter or else `rank_4_default`. Refuses a rank that
/// does not fit it.
Layout resolve_layout(const Shape& shape, std::optional<Layout> given, std::string_view input,
                      Layout rank_4_default = Layout::nhwc);

/// The shape as images, with unit axes added. Its extents may be unknown.
ImageGeometry image_geometry(const Shape& shape, Layout layout);

/// An image op's output: `leading` axes, then the three image axes in the geometry's order.
Spec image_spec(DType dtype, const Shape& leading, const ImageGeometry& geometry);

/// The shape with the layout's rank, if it had none.
Shape with_layout_rank(const Shape& shape, Layout layout);

/// A block of pixels in the coordinates of `dims`, which may lack unit axes or split the image axis.
Box pixel_box(const Dims& dims, const ImageGeometry& geometry, Pixel first, Pixel last);

/// The layout that data most likely has; nothing for a rank that image ops do not take.
std::optional<Layout> guess_layout(const Spec& data);

/// Whether the channels of these images are colours. Two or four include alpha, which hides a picture if it
/// is mistaken, so that needs an image's own type or origin.
bool are_colours(const Spec& images, Index channels);

/// Hands on to an op's output what its first input says of the images: their names and their alpha.
void inherit_image_facts(const Spec& input, Spec& output);

/// Every layout that the data could have, the likeliest first.
std::vector<Layout> possible_layouts(const Spec& data);

}  // namespace fovea
